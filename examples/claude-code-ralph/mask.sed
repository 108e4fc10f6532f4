# Hides personal data in a log.
s/password=[^ ]+/password=[hidden]/g
