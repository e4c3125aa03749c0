tools:
  GITHUB_GET_CURRENT_USER:
    name: Get current user
    description: Get the login and name of the connected GitHub user.
    keywords: [who am I, my profile]
    api: GET /user
    mapping: {login: login, name: name, email: email, url: html_url}
    args_fixture: {}

  GITHUB_LIST_REPOSITORIES:
    name: List repositories
    description: List the repositories that the connected user can access, most recently pushed first.
    keywords: [my repos]
    api: GET /user/repos?sort=pushed&per_page={limit}
    parameters:
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping:
      repositories: '[].{full_name: full_name, description: description, private: private, default_branch: default_branch,
        language: language, stars: stargazers_count, url: html_url}'
    scopes: [repo]
    args_fixture: {}

  GITHUB_SEARCH_REPOSITORIES:
    name: Search repositories
    description: Find repositories by name, topic or language. Use it to learn the owner of a repository.
    api: GET /search/repositories?q={query}&per_page={limit}
    parameters:
      - {name: query, required: true, description: 'Words and qualifiers, such as org:NAME or language:python.'}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping:
      repositories: 'items[].{full_name: full_name, description: description, private: private, default_branch: default_branch,
        language: language, stars: stargazers_count, url: html_url}'
      total: total_count
    scopes: [repo]
    args_fixture: {query: 'site org:acme'}

  GITHUB_LIST_ISSUES:
    name: List issues
    description: "List a repository's issues, newest first. GitHub includes pull requests, which is_pull_request marks."
    keywords: [open bugs]
    api: GET /repos/{owner}/{repo}/issues?per_page={limit}
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: state, type: string, enum: [open, closed, all], value: open, description: Which ones to list.}
      - {name: labels, description: 'Only those with these labels, separated by commas.'}
      - {name: assignee, description: Only those assigned to this login.}
      - {name: since, description: 'Only those from this time on, as in 2026-01-31T00:00:00Z.'}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping:
      issues: '[].{number: number, title: title, state: state, author: user.login, labels: labels[].name, assignees: assignees[].login,
        comments: comments, updated_at: updated_at, url: html_url, is_pull_request: pull_request != `null`}'
    important: true
    scopes: [repo]
    args_fixture: {owner: acme, repo: site}

  GITHUB_SEARCH_ISSUES:
    name: Search issues
    description: Search issues and pull requests by words, author or assignee, across repositories.
    api: GET /search/issues?q={query}&per_page={limit}
    parameters:
      - {name: query, required: true, description: 'Words and qualifiers, such as repo:OWNER/NAME, is:issue, is:pr, is:open,
          author:LOGIN or assignee:@me. It must hold is:issue or is:pr.'}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping:
      issues: 'items[].{number: number, title: title, state: state, author: user.login, labels: labels[].name, assignees:
        assignees[].login, comments: comments, updated_at: updated_at, url: html_url, is_pull_request: pull_request !=
        `null`}'
      total: total_count
    scopes: [repo]
    args_fixture: {query: 'repo:acme/site is:issue is:open logo'}

  GITHUB_GET_ISSUE:
    name: Get issue
    description: Read one issue with its full text.
    api: GET /repos/{owner}/{repo}/issues/{number}
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: number, type: integer, required: true, description: 'The number of the issue or pull request, as in #12.'}
    mapping:
      number: number
      title: title
      state: state
      author: user.login
      labels: labels[].name
      assignees: assignees[].login
      comments: comments
      updated_at: updated_at
      url: html_url
      is_pull_request: pull_request != `null`
      body: body
      milestone: milestone.title
      created_at: created_at
    scopes: [repo]
    args_fixture: {owner: acme, repo: site, number: 1}

  GITHUB_CREATE_ISSUE:
    name: Create issue
    description: Open a new issue in a repository.
    keywords: [file a bug, report]
    api: POST /repos/{owner}/{repo}/issues
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: title, required: true, description: The title.}
      - {name: body, description: 'The text, in Markdown.'}
      - {name: labels, type: array, items: {type: string}, description: Label names.}
      - {name: assignees, type: array, items: {type: string}, description: The logins of the people to assign.}
    mapping: {number: number, title: title, state: state, url: html_url}
    important: true
    scopes: [repo]
    args_fixture:
      owner: acme
      repo: site
      title: The logo is blurred
      body: It shows on the start page.

  GITHUB_UPDATE_ISSUE:
    name: Update issue
    description: Edit, close, reopen, label or assign an issue. What you leave out stays as it is.
    api: PATCH /repos/{owner}/{repo}/issues/{number}
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: number, type: integer, required: true, description: 'The number of the issue or pull request, as in #12.'}
      - {name: title, description: The title.}
      - {name: body, description: 'The text, in Markdown.'}
      - {name: state, type: string, enum: [open, closed], description: Close or reopen it.}
      - {name: reason, type: string, enum: [completed, not_planned, reopened], description: Why its state changes.}
      - {name: labels, type: array, items: {type: string}, description: Label names. They replace the present ones.}
      - {name: assignees, type: array, items: {type: string}, description: The logins of the people to assign. They replace
          the present ones.}
    sends: {json: {state_reason: '{{ reason }}'}}
    mapping:
      number: number
      title: title
      state: state
      author: user.login
      labels: labels[].name
      assignees: assignees[].login
      comments: comments
      updated_at: updated_at
      url: html_url
      is_pull_request: pull_request != `null`
    scopes: [repo]
    args_fixture:
      owner: acme
      repo: site
      number: 1
      title: The logo is blurred
      body: It shows on the start page.
      state: closed

  GITHUB_LIST_COMMENTS:
    name: List comments
    description: Read the comments on an issue or a pull request, oldest first.
    keywords: [discussion]
    api: GET /repos/{owner}/{repo}/issues/{number}/comments?per_page={limit}
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: number, type: integer, required: true, description: 'The number of the issue or pull request, as in #12.'}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping: {comments: '[].{id: id, author: user.login, body: body, created_at: created_at}'}
    scopes: [repo]
    args_fixture: {owner: acme, repo: site, number: 1}

  GITHUB_ADD_COMMENT:
    name: Add comment
    description: Comment on an issue or a pull request.
    keywords: [reply]
    api: POST /repos/{owner}/{repo}/issues/{number}/comments
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: number, type: integer, required: true, description: 'The number of the issue or pull request, as in #12.'}
      - {name: body, required: true, description: 'The text, in Markdown.'}
    mapping: {id: id, url: html_url}
    scopes: [repo]
    args_fixture: {owner: acme, repo: site, number: 1, body: It shows on the start page.}

  GITHUB_LIST_PULL_REQUESTS:
    name: List pull requests
    description: "List a repository's pull requests, newest first."
    keywords: [PRs]
    api: GET /repos/{owner}/{repo}/pulls?per_page={limit}
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: state, type: string, enum: [open, closed, all], value: open, description: Which ones to list.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping:
      pull_requests: '[].{number: number, title: title, state: state, draft: draft, author: user.login, head: head.ref,
        base: base.ref, updated_at: updated_at, url: html_url}'
    scopes: [repo]
    args_fixture: {owner: acme, repo: site}

  GITHUB_GET_PULL_REQUEST:
    name: Get pull request
    description: Read one pull request, with its size and whether it can be merged.
    keywords: [PR]
    api: GET /repos/{owner}/{repo}/pulls/{number}
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: number, type: integer, required: true, description: The pull request's number.}
    mapping:
      number: number
      title: title
      state: state
      draft: draft
      author: user.login
      head: head.ref
      base: base.ref
      updated_at: updated_at
      url: html_url
      body: body
      head_sha: head.sha
      merged: merged
      mergeable: mergeable
      mergeable_state: mergeable_state
      additions: additions
      deletions: deletions
      changed_files: changed_files
    scopes: [repo]
    args_fixture: {owner: acme, repo: site, number: 2}

  GITHUB_LIST_PULL_REQUEST_FILES:
    name: List pull request files
    description: 'Get the diff of a pull request: each changed file with its patch.'
    keywords: [PR changes]
    api: GET /repos/{owner}/{repo}/pulls/{number}/files?per_page={limit}
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: number, type: integer, required: true, description: The pull request's number.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping:
      files: '[].{filename: filename, status: status, additions: additions, deletions: deletions, patch: patch}'
    scopes: [repo]
    args_fixture: {owner: acme, repo: site, number: 2}

  GITHUB_CREATE_PULL_REQUEST:
    name: Create pull request
    description: Open a pull request from one branch into another.
    keywords: [PR]
    api: POST /repos/{owner}/{repo}/pulls
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: title, required: true, description: The title.}
      - {name: head, required: true, description: The branch that holds the changes.}
      - {name: base, required: true, description: The branch to merge into.}
      - {name: body, description: 'The text, in Markdown.'}
      - {name: draft, type: boolean, description: Open it as a draft.}
    mapping:
      number: number
      title: title
      state: state
      draft: draft
      author: user.login
      head: head.ref
      base: base.ref
      updated_at: updated_at
      url: html_url
    important: true
    scopes: [repo]
    args_fixture:
      owner: acme
      repo: site
      title: The logo is blurred
      head: fix-logo
      base: main
      body: It shows on the start page.

  GITHUB_REVIEW_PULL_REQUEST:
    name: Review pull request
    description: Approve a pull request, or request changes. A review that does not approve needs a body.
    keywords: [PR]
    api: POST /repos/{owner}/{repo}/pulls/{number}/reviews
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: number, type: integer, required: true, description: The pull request's number.}
      - {name: event, type: string, enum: [APPROVE, REQUEST_CHANGES, COMMENT], required: true, description: The review's
          verdict.}
      - {name: body, description: 'The text, in Markdown.'}
    mapping: {id: id, state: state, url: html_url}
    scopes: [repo]
    args_fixture:
      owner: acme
      repo: site
      number: 2
      event: COMMENT
      body: It shows on the start page.

  GITHUB_MERGE_PULL_REQUEST:
    name: Merge pull request
    description: Merge a pull request into its base branch.
    keywords: [PR, squash]
    api: PUT /repos/{owner}/{repo}/pulls/{number}/merge
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: number, type: integer, required: true, description: The pull request's number.}
      - {name: method, type: string, enum: [merge, squash, rebase], default: merge, description: How to merge.}
    sends: {json: {merge_method: '{{ method }}'}}
    mapping: {merged: merged, sha: sha, message: message}
    scopes: [repo]
    args_fixture: {owner: acme, repo: site, number: 2}

  GITHUB_GET_FILE:
    name: Get file
    description: "Read a text file of up to 1 MB from a repository, or list a folder's entries."
    keywords: [contents, directory, README]
    api: GET /repos/{owner}/{repo}/contents/{path}
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: path, required: true, description: The path of a file or a folder.}
      - {name: ref, description: 'A branch, tag or commit. By default the main branch.'}
    mapping: >-
      type(@) == 'array' && {entries: [].{path: path, type: type, size: size} } || {path: path, sha: sha, size: size,
      content: from_base64(content)}
    scopes: [repo]
    args_fixture: {owner: acme, repo: site, path: README.md}

  GITHUB_LIST_FILES:
    name: List files
    description: List the paths of all the files in a repository.
    keywords: [tree]
    api: GET /repos/{owner}/{repo}/git/trees/{ref}?recursive=true
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: ref, value: HEAD, description: 'A branch, tag or commit. By default the main branch.'}
    mapping: {paths: "tree[?type == 'blob'].path", truncated: truncated}
    scopes: [repo]
    args_fixture: {owner: acme, repo: site}

  GITHUB_WRITE_FILE:
    name: Write file
    description: Create or replace one file in a repository, as a commit.
    keywords: [commit a change, edit file]
    api: PUT /repos/{owner}/{repo}/contents/{path}
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: path, required: true, description: The file's path in the repository.}
      - {name: content, required: true, description: The file's whole new text.}
      - {name: message, required: true, description: The commit message.}
      - {name: branch, description: The branch to commit to.}
      - {name: sha, description: "The file's present sha, from reading it. Needed to change a file that exists."}
    sends: {json: {content: '{{ base64(content) }}'}}
    mapping: {path: content.path, sha: content.sha, commit: commit.sha}
    scopes: [repo]
    args_fixture:
      owner: acme
      repo: site
      path: README.md
      content: Hello
      message: Update the README
      branch: fix-logo

  GITHUB_SEARCH_CODE:
    name: Search code
    description: Find the files whose source code holds a text, in default branches.
    api: GET /search/code?q={query}&per_page={limit}
    parameters:
      - {name: query, required: true, description: 'The text to find, with qualifiers such as repo:OWNER/NAME or path:src.'}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping:
      files: 'items[].{repository: repository.full_name, path: path, url: html_url}'
      total: total_count
    scopes: [repo]
    args_fixture: {query: 'parse_date repo:acme/site'}

  GITHUB_LIST_COMMITS:
    name: List commits
    description: List the commits of a branch, newest first.
    keywords: [history]
    api: GET /repos/{owner}/{repo}/commits?sha={ref}&per_page={limit}
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: ref, description: 'A branch, tag or commit. By default the main branch.'}
      - {name: path, description: Only commits that touch this file or folder.}
      - {name: since, description: 'Only those from this time on, as in 2026-01-31T00:00:00Z.'}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping:
      commits: '[].{sha: sha, message: commit.message, author: commit.author.name, date: commit.author.date}'
    scopes: [repo]
    args_fixture: {owner: acme, repo: site}

  GITHUB_CREATE_BRANCH:
    name: Create branch
    description: Create a branch at a commit.
    api: POST /repos/{owner}/{repo}/git/refs
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: branch, required: true, description: The new branch's name.}
      - {name: from_sha, required: true, description: The full sha of the commit to start from. Listing commits gives
          it.}
    sends: {json: {ref: 'refs/heads/{{ branch }}', sha: '{{ from_sha }}'}}
    mapping: {ref: ref, sha: object.sha}
    scopes: [repo]
    args_fixture:
      owner: acme
      repo: site
      branch: fix-logo
      from_sha: '9fceb02d0ae598e95dc970b74767f19372d61af8'

  GITHUB_LIST_WORKFLOW_RUNS:
    name: List workflow runs
    description: List the runs of GitHub Actions, newest first, to see whether a build passed or failed.
    keywords: [CI]
    api: GET /repos/{owner}/{repo}/actions/runs?per_page={limit}
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: branch, description: Only the runs of this branch.}
      - {name: status, type: string, enum: [queued, in_progress, success, failure, cancelled], description: Only runs
          with this status or conclusion.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping:
      runs: 'workflow_runs[].{id: id, name: name, status: status, conclusion: conclusion, branch: head_branch, sha: head_sha,
        created_at: created_at, url: html_url}'
      total: total_count
    scopes: [repo]
    args_fixture: {owner: acme, repo: site}

  GITHUB_CREATE_WEBHOOK:
    name: Create webhook
    description: Add a webhook that sends a repository's events to a URL. Triggers use it.
    api: POST /repos/{owner}/{repo}/hooks
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: url, required: true, description: Where the events are to be sent.}
      - {name: secret, required: true, description: The secret with which deliveries are signed.}
      - {name: events, type: array, items: {type: string}, required: true, description: 'The events to send, such as issues,
          issue_comment, pull_request or push.'}
    sends:
      json:
        name: web
        config: {content_type: json, url: '{{ url }}', secret: '{{ secret }}'}
    redact: [secret, config.secret]
    mapping: {id: id, events: events}
    scopes: [repo]
    args_fixture:
      owner: acme
      repo: site
      url: https://hooks.example.com/in
      secret: a-long-random-text
      events: [issues]

  GITHUB_DELETE_WEBHOOK:
    name: Delete webhook
    description: Remove a webhook from a repository.
    api: DELETE /repos/{owner}/{repo}/hooks/{hook_id}
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: hook_id, type: integer, required: true, description: The webhook's id.}
    scopes: [repo]
    args_fixture: {owner: acme, repo: site, hook_id: 1}

triggers:
  GITHUB_ISSUE_OPENED:
    name: Issue opened
    description: Someone opened an issue in a repository.
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
    webhook:
      verify: github
      register:
        tool: GITHUB_CREATE_WEBHOOK
        arguments:
          owner: '{{ args.owner }}'
          repo: '{{ args.repo }}'
          url: '{{ url }}'
          secret: '{{ secret }}'
          events: [issues]
      remove:
        tool: GITHUB_DELETE_WEBHOOK
        arguments: {owner: '{{ args.owner }}', repo: '{{ args.repo }}', hook_id: '{{ hook_id }}'}
    when: _headers."x-github-event" == 'issues' && action == 'opened'
    mapping:
      number: issue.number
      title: issue.title
      body: issue.body
      author: issue.user.login
      url: issue.html_url
      repository: repository.full_name
    sample_headers: {x-github-event: issues}
    sample:
      action: opened
      issue:
        number: 7
        title: The logo is blurred
        body: On the start page.
        user: {login: ann}
        html_url: https://example.com/acme/site/issues/7
      repository: {full_name: acme/site}
    args_fixture: {owner: acme, repo: site}

  GITHUB_COMMENT_ADDED:
    name: Comment added
    description: Someone commented on an issue or a pull request.
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
    webhook:
      verify: github
      register:
        tool: GITHUB_CREATE_WEBHOOK
        arguments:
          owner: '{{ args.owner }}'
          repo: '{{ args.repo }}'
          url: '{{ url }}'
          secret: '{{ secret }}'
          events: [issue_comment]
      remove:
        tool: GITHUB_DELETE_WEBHOOK
        arguments: {owner: '{{ args.owner }}', repo: '{{ args.repo }}', hook_id: '{{ hook_id }}'}
    when: _headers."x-github-event" == 'issue_comment' && action == 'created'
    mapping:
      number: issue.number
      body: comment.body
      author: comment.user.login
      url: comment.html_url
      repository: repository.full_name
    sample_headers: {x-github-event: issue_comment}
    sample:
      action: created
      issue: {number: 7}
      comment:
        body: Fixed.
        user: {login: ann}
        html_url: https://example.com/acme/site/issues/7
      repository: {full_name: acme/site}
    args_fixture: {owner: acme, repo: site}

  GITHUB_PULL_REQUEST_OPENED:
    name: Pull request opened
    description: Someone opened a pull request.
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
    webhook:
      verify: github
      register:
        tool: GITHUB_CREATE_WEBHOOK
        arguments:
          owner: '{{ args.owner }}'
          repo: '{{ args.repo }}'
          url: '{{ url }}'
          secret: '{{ secret }}'
          events: [pull_request]
      remove:
        tool: GITHUB_DELETE_WEBHOOK
        arguments: {owner: '{{ args.owner }}', repo: '{{ args.repo }}', hook_id: '{{ hook_id }}'}
    when: _headers."x-github-event" == 'pull_request' && action == 'opened'
    mapping:
      number: pull_request.number
      title: pull_request.title
      author: pull_request.user.login
      head: pull_request.head.ref
      base: pull_request.base.ref
      repository: repository.full_name
    sample_headers: {x-github-event: pull_request}
    sample:
      action: opened
      pull_request:
        number: 8
        title: Sharpen the logo
        user: {login: ann}
        head: {ref: fix-logo}
        base: {ref: main}
      repository: {full_name: acme/site}
    args_fixture: {owner: acme, repo: site}

  GITHUB_PULL_REQUEST_MERGED:
    name: Pull request merged
    description: A pull request was merged.
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
    webhook:
      verify: github
      register:
        tool: GITHUB_CREATE_WEBHOOK
        arguments:
          owner: '{{ args.owner }}'
          repo: '{{ args.repo }}'
          url: '{{ url }}'
          secret: '{{ secret }}'
          events: [pull_request]
      remove:
        tool: GITHUB_DELETE_WEBHOOK
        arguments: {owner: '{{ args.owner }}', repo: '{{ args.repo }}', hook_id: '{{ hook_id }}'}
    when: _headers."x-github-event" == 'pull_request' && action == 'closed' && pull_request.merged
    mapping:
      number: pull_request.number
      title: pull_request.title
      base: pull_request.base.ref
      merged_by: sender.login
      url: pull_request.html_url
      repository: repository.full_name
    sample_headers: {x-github-event: pull_request}
    sample:
      action: closed
      pull_request:
        number: 8
        title: Sharpen the logo
        merged: true
        base: {ref: main}
        html_url: https://example.com/acme/site/pull/8
      sender: {login: ann}
      repository: {full_name: acme/site}
    args_fixture: {owner: acme, repo: site}

  GITHUB_COMMITS_PUSHED:
    name: Commits pushed
    description: Someone pushed commits to a branch.
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
    webhook:
      verify: github
      register:
        tool: GITHUB_CREATE_WEBHOOK
        arguments:
          owner: '{{ args.owner }}'
          repo: '{{ args.repo }}'
          url: '{{ url }}'
          secret: '{{ secret }}'
          events: [push]
      remove:
        tool: GITHUB_DELETE_WEBHOOK
        arguments: {owner: '{{ args.owner }}', repo: '{{ args.repo }}', hook_id: '{{ hook_id }}'}
    when: _headers."x-github-event" == 'push' && commits
    mapping:
      ref: ref
      pusher: sender.login
      commits: 'commits[].{sha: id, message: message}'
      repository: repository.full_name
    sample_headers: {x-github-event: push}
    sample:
      ref: refs/heads/main
      sender: {login: ann}
      commits:
        - {id: '9fceb02', message: Sharpen the logo}
      repository: {full_name: acme/site}
    args_fixture: {owner: acme, repo: site}

  GITHUB_WORKFLOW_FAILED:
    name: Workflow failed
    description: A run of GitHub Actions failed.
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
    webhook:
      verify: github
      register:
        tool: GITHUB_CREATE_WEBHOOK
        arguments:
          owner: '{{ args.owner }}'
          repo: '{{ args.repo }}'
          url: '{{ url }}'
          secret: '{{ secret }}'
          events: [workflow_run]
      remove:
        tool: GITHUB_DELETE_WEBHOOK
        arguments: {owner: '{{ args.owner }}', repo: '{{ args.repo }}', hook_id: '{{ hook_id }}'}
    when: _headers."x-github-event" == 'workflow_run' && action == 'completed' && workflow_run.conclusion == 'failure'
    mapping:
      id: workflow_run.id
      name: workflow_run.name
      branch: workflow_run.head_branch
      sha: workflow_run.head_sha
      url: workflow_run.html_url
      repository: repository.full_name
    sample_headers: {x-github-event: workflow_run}
    sample:
      action: completed
      workflow_run:
        id: 41
        name: Tests
        conclusion: failure
        head_branch: main
        head_sha: '9fceb02'
        html_url: https://example.com/acme/site/actions/runs/41
      repository: {full_name: acme/site}
    args_fixture: {owner: acme, repo: site}
