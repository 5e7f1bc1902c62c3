"""What the scripts import or run. Nothing here is a command for users."""
