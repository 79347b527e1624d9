"""The report: a folder that opens by double click. Python writes its data, and static/ has a script for each view."""
