"""What each command does. They are imported only when called, so that `tellshow --help` is quick."""
