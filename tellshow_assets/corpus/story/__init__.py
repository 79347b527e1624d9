"""From the blocks of a file, in any format, to its story: headings are found, and all that surrounds it is dropped."""
