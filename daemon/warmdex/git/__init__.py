"""What git knows. It is run so that it takes no lock and starts no program that a repository names."""
