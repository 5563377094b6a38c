"""Read the files and folders that a user names. ``inputs`` defines a reader, and lists them."""
