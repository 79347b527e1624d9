"""Questions of literary history: topics' shares by decade and by any metadata, with intervals."""
