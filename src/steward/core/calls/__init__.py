"""Operations: how one is declared, checked and run, in the foreground or as a job."""
