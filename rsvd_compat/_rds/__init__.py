"""R values in and out, through R's own serialization format."""

from .files import read_rds, save_rds

__all__ = ["read_rds", "save_rds"]
