timezone: America/Los_Angeles
