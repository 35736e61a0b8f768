"""Make a Jira ticket, and the task that mirrors it."""
