"""Whether two values agree, part by part."""
