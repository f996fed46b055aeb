"""What several commands share, and the longer work of single ones. Nothing here prints."""
