"""Pages after their scripts ran, under --render."""
