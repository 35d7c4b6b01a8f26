"""Why two values differ. Nothing here changes a verdict."""
