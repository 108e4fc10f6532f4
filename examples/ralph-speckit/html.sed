# Turns a little Markdown into HTML.
s|`([^`]+)`|<code>\1</code>|g
