"""One reader for each format of text file or workbook."""
