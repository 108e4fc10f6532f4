# Replaces typewriter habits with proper characters.
s/\(c\)/©/g
