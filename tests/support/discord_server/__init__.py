"""A strict loopback Discord: REST and gateway. Where Discord's behaviour is unknown, it takes the harder reading."""
