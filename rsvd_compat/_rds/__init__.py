"""R values in and out, through R's own serialization format."""

from .files import read_rdata, read_rds, save_rds
from .stand_ins import RPlaceholder

__all__ = ["RPlaceholder", "read_rdata", "read_rds", "save_rds"]
