"""What commands do to accounts, apart from arguments and printing."""
