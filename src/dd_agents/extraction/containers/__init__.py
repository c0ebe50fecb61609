"""Files that hold other files: archives, mail, and Office files that are encrypted or flattened."""
