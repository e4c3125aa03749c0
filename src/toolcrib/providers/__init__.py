"""Tools in each model vendor's format, and as each framework's own. No vendor's SDK is needed."""

from toolcrib.providers.frameworks import LangChain, OpenAIAgents, PydanticAI
from toolcrib.providers.vendors import Anthropic, Bedrock, Gemini, OpenAIChat, OpenAIResponses

__all__ = [
    "Anthropic",
    "Bedrock",
    "Gemini",
    "LangChain",
    "OpenAIAgents",
    "OpenAIChat",
    "OpenAIResponses",
    "PydanticAI",
]
