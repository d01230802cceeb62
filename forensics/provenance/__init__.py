"""What a file says of its own origin: signed Content Credentials, and claims that anyone can write."""
