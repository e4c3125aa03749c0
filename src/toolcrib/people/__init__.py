"""Who uses Toolcrib itself: members, their sign-ins, and API keys."""
