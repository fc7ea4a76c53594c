"""Works out where a file's reviews are, and what each column is. Names propose, and cells confirm."""
