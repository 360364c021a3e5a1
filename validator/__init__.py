"""kbcheck. Programs should import `validator.api`; every other module is internal."""

__version__ = "0.3.0"
