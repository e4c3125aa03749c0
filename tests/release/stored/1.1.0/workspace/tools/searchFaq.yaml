# A built-in tool, pointed at knowledge/faq/.
tools:
  searchFaq:
    extends: get_knowledge
    description: Search the customer FAQ.
    options: {knowledge_base: faq, limit: 2}
    args_fixture: {query: "How long do I have to return a teapot?"}
