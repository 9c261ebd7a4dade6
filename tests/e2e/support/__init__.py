"""What the end-to-end tests share: the runner, package builders and a loopback index."""
