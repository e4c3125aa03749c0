# The manual as a site. CONTRIBUTING.md says how to build it.
site_name: Toolcrib
strict: true
use_directory_urls: false  # so that the built site also opens from the disk
theme:
  name: readthedocs
  highlightjs: false  # it would load a script from another site
  navigation_depth: 2
extra_css: [site.css]
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - Overview: README.md
  - start.md
  - changelog.md
  - Add tools: [apps.md, openapi.md, graphql.md, sql.md, tools.md, curl.md, shaping.md]
  - Credentials: [credentials.md, accounts.md, oauth.md, signatures.md, vaults.md]
  - Build an agent:
      [support-agent.md, mcp.md, models.md, approvals.md, rules.md, discovery.md, code-mode.md, evals.md, triggers.md, events.md,
       writing-triggers.md]
  - Run it for a team: [server.md, portal.md, sign-in.md, changes.md, environments.md, records.md, operations.md, composio.md]
  - Extend Toolcrib: [writing-apps.md, plugins.md]
  - Concepts: [workspaces.md, agents.md, results.md, versions.md, organizing.md, security.md, architecture.md]
  - Reference: [commands.md, settings.md, sdk.md, app-catalog.md, limits.md, performance.md]
