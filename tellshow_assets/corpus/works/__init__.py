"""From files to works: a work that is present twice is counted once, and a novel's volumes are joined."""
