# Tidies the spacing of prose.
s/ +$//
