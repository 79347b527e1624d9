"""The stages. Each loads the tables that it declares, calls the domain packages, and gives its rows."""
