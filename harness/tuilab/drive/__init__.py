"""`tuilab drive`: a user's driver, put through the situations in which drivers fail."""
