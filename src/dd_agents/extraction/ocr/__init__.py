"""Reading text from pixels."""
