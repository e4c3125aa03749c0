"""A folder of tool and agent files, and how it is compiled into a catalog."""
