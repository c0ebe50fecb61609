"""The local page on which people look through a room and check quotes with their own eyes."""
