tools:
  GITEA_GET_CURRENT_USER:
    name: Get current user
    description: Get the login and name of the connected Gitea user.
    keywords: [who am I, my profile]
    api: GET /user
    mapping: {login: login, name: full_name, email: email}
    scopes: ['read:user']
    args_fixture: {}

  GITEA_SEARCH_REPOSITORIES:
    name: Search repositories
    description: Find repositories by name, or list all that the user can see.
    keywords: [my repos]
    api: GET /repos/search?q={query}
    parameters:
      - {name: query, description: Words to look for.}
      - {name: limit, type: integer, minimum: 1, maximum: 50, value: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping:
      repositories: 'data[].{full_name: full_name, description: description, private: private, default_branch: default_branch,
        language: language, stars: stars_count, url: html_url}'
    scopes: ['read:repository']
    args_fixture: {query: site}

  GITEA_LIST_ISSUES:
    name: List issues
    description: "List or search a repository's issues, newest first."
    keywords: [open bugs]
    api: GET /repos/{owner}/{repo}/issues?type=issues&q={query}
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: state, type: string, enum: [open, closed, all], value: open, description: Which ones to list.}
      - {name: query, description: Only those whose title or text holds these words.}
      - {name: labels, description: 'Only those with these labels, separated by commas.'}
      - {name: since, description: 'Only those from this time on, as in 2026-01-31T00:00:00Z.'}
      - {name: limit, type: integer, minimum: 1, maximum: 50, value: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping:
      issues: '[].{number: number, title: title, state: state, author: user.login, labels: labels[].name, assignees: assignees[].login,
        comments: comments, updated_at: updated_at, url: html_url}'
    important: true
    scopes: ['read:issue']
    args_fixture: {owner: acme, repo: site}

  GITEA_GET_ISSUE:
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
      body: body
      created_at: created_at
    scopes: ['read:issue']
    args_fixture: {owner: acme, repo: site, number: 1}

  GITEA_CREATE_ISSUE:
    name: Create issue
    description: Open a new issue in a repository.
    keywords: [file a bug, report]
    api: POST /repos/{owner}/{repo}/issues
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: title, required: true, description: The title.}
      - {name: body, description: 'The text, in Markdown.'}
      - {name: assignees, type: array, items: {type: string}, description: The logins of the people to assign.}
      - {name: label_ids, type: array, items: {type: integer}, description: 'The ids of labels, from listing them.'}
    sends: {json: {labels: '{{ label_ids }}'}}
    mapping: {number: number, title: title, state: state, url: html_url}
    important: true
    scopes: ['write:issue']
    args_fixture:
      owner: acme
      repo: site
      title: The logo is blurred
      body: It shows on the start page.

  GITEA_UPDATE_ISSUE:
    name: Update issue
    description: Edit, close, reopen or assign an issue. What you leave out stays as it is.
    api: PATCH /repos/{owner}/{repo}/issues/{number}
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: number, type: integer, required: true, description: 'The number of the issue or pull request, as in #12.'}
      - {name: title, description: The title.}
      - {name: body, description: 'The text, in Markdown.'}
      - {name: state, type: string, enum: [open, closed], description: Close or reopen it.}
      - {name: assignees, type: array, items: {type: string}, description: The logins of the people to assign. They replace
          the present ones.}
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
    scopes: ['write:issue']
    args_fixture:
      owner: acme
      repo: site
      number: 1
      title: The logo is blurred
      body: It shows on the start page.
      state: closed

  GITEA_LIST_LABELS:
    name: List labels
    description: List a repository's labels with their ids.
    api: GET /repos/{owner}/{repo}/labels
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
    paginate: {by: link}
    mapping: {labels: '[].{id: id, name: name, description: description}'}
    scopes: ['read:issue']
    args_fixture: {owner: acme, repo: site}

  GITEA_ADD_LABELS:
    name: Add labels
    description: Add labels to an issue or a pull request, by name.
    keywords: [tag]
    api: POST /repos/{owner}/{repo}/issues/{number}/labels
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: number, type: integer, required: true, description: 'The number of the issue or pull request, as in #12.'}
      - {name: labels, type: array, items: {type: string}, required: true, description: The names of labels that the repository
          has.}
    mapping: {labels: '[].name'}
    scopes: ['write:issue']
    args_fixture: {owner: acme, repo: site, number: 1, labels: [bug]}

  GITEA_LIST_COMMENTS:
    name: List comments
    description: Read the comments on an issue or a pull request, oldest first.
    keywords: [discussion]
    api: GET /repos/{owner}/{repo}/issues/{number}/comments
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: number, type: integer, required: true, description: 'The number of the issue or pull request, as in #12.'}
      - {name: since, description: 'Only those from this time on, as in 2026-01-31T00:00:00Z.'}
    mapping: {comments: '[].{id: id, author: user.login, body: body, created_at: created_at}'}
    scopes: ['read:issue']
    args_fixture: {owner: acme, repo: site, number: 1}

  GITEA_ADD_COMMENT:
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
    scopes: ['write:issue']
    args_fixture: {owner: acme, repo: site, number: 1, body: It shows on the start page.}

  GITEA_LIST_PULL_REQUESTS:
    name: List pull requests
    description: List a repository's pull requests.
    keywords: [PRs]
    api: GET /repos/{owner}/{repo}/pulls
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: state, type: string, enum: [open, closed, all], value: open, description: Which ones to list.}
      - {name: limit, type: integer, minimum: 1, maximum: 50, value: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping:
      pull_requests: '[].{number: number, title: title, state: state, draft: draft, author: user.login, head: head.ref,
        base: base.ref, updated_at: updated_at, url: html_url}'
    scopes: ['read:repository']
    args_fixture: {owner: acme, repo: site}

  GITEA_GET_PULL_REQUEST:
    name: Get pull request
    description: Read one pull request, and whether it can be merged.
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
    scopes: ['read:repository']
    args_fixture: {owner: acme, repo: site, number: 2}

  GITEA_GET_PULL_REQUEST_DIFF:
    name: Get pull request diff
    description: Get the changes of a pull request as a unified diff.
    keywords: [PR]
    api: GET /repos/{owner}/{repo}/pulls/{number}.diff
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: number, type: integer, required: true, description: The pull request's number.}
    scopes: ['read:repository']
    args_fixture: {owner: acme, repo: site, number: 2}

  GITEA_CREATE_PULL_REQUEST:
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
    scopes: ['write:repository']
    args_fixture:
      owner: acme
      repo: site
      title: The logo is blurred
      head: fix-logo
      base: main
      body: It shows on the start page.

  GITEA_REVIEW_PULL_REQUEST:
    name: Review pull request
    description: Approve a pull request, or request changes.
    keywords: [PR]
    api: POST /repos/{owner}/{repo}/pulls/{number}/reviews
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: number, type: integer, required: true, description: The pull request's number.}
      - {name: event, type: string, enum: [APPROVED, REQUEST_CHANGES, COMMENT], required: true, description: The review's
          verdict.}
      - {name: body, description: 'The text, in Markdown.'}
    mapping: {id: id, state: state, url: html_url}
    scopes: ['write:repository']
    args_fixture:
      owner: acme
      repo: site
      number: 2
      event: COMMENT
      body: It shows on the start page.

  GITEA_MERGE_PULL_REQUEST:
    name: Merge pull request
    description: Merge a pull request into its base branch.
    keywords: [PR, squash]
    api: POST /repos/{owner}/{repo}/pulls/{number}/merge
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: number, type: integer, required: true, description: The pull request's number.}
      - {name: method, type: string, enum: [merge, squash, rebase], default: merge, description: How to merge.}
    sends: {json: {Do: '{{ method }}'}}
    destructive: true
    scopes: ['write:repository']
    args_fixture: {owner: acme, repo: site, number: 2}

  GITEA_GET_FILE:
    name: Get file
    description: "Read a text file from a repository, or list a folder's entries."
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
    scopes: ['read:repository']
    args_fixture: {owner: acme, repo: site, path: README.md}

  GITEA_LIST_FILES:
    name: List files
    description: List the paths of all the files in a repository.
    keywords: [tree]
    api: GET /repos/{owner}/{repo}/git/trees/{ref}?recursive=true&per_page=500
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: ref, value: HEAD, description: 'A branch, tag or commit. By default the main branch.'}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping: {paths: "tree[?type == 'blob'].path", has_more: truncated}
    scopes: ['read:repository']
    args_fixture: {owner: acme, repo: site}

  GITEA_CREATE_FILE:
    name: Create file
    description: Add a new file to a repository, as a commit.
    api: POST /repos/{owner}/{repo}/contents/{path}
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: path, required: true, description: The file's path in the repository.}
      - {name: content, required: true, description: The file's whole new text.}
      - {name: message, required: true, description: The commit message.}
      - {name: branch, description: The branch to commit to.}
    sends: {json: {content: '{{ base64(content) }}'}}
    mapping: {path: content.path, sha: content.sha, commit: commit.sha}
    scopes: ['write:repository']
    args_fixture:
      owner: acme
      repo: site
      path: docs/notes.md
      content: Hello
      message: Update the README
      branch: fix-logo

  GITEA_UPDATE_FILE:
    name: Update file
    description: Replace the text of a file that exists, as a commit.
    keywords: [edit]
    api: PUT /repos/{owner}/{repo}/contents/{path}
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: path, required: true, description: The file's path in the repository.}
      - {name: content, required: true, description: The file's whole new text.}
      - {name: message, required: true, description: The commit message.}
      - {name: sha, required: true, description: "The file's present sha, from reading it."}
      - {name: branch, description: The branch to commit to.}
    sends: {json: {content: '{{ base64(content) }}'}}
    mapping: {path: content.path, sha: content.sha, commit: commit.sha}
    scopes: ['write:repository']
    args_fixture:
      owner: acme
      repo: site
      path: docs/notes.md
      content: Hello
      message: Update the README
      sha: '3b18e512dba79e4c8300dd08aeb37f8e728b8dad'
      branch: fix-logo

  GITEA_LIST_COMMITS:
    name: List commits
    description: List the commits of a branch, newest first.
    keywords: [history]
    api: GET /repos/{owner}/{repo}/commits?stat=false&files=false&verification=false&sha={ref}
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: ref, description: 'A branch, tag or commit. By default the main branch.'}
      - {name: path, description: Only commits that touch this file or folder.}
      - {name: limit, type: integer, minimum: 1, maximum: 50, value: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping:
      commits: '[].{sha: sha, message: commit.message, author: commit.author.name, date: commit.author.date}'
    scopes: ['read:repository']
    args_fixture: {owner: acme, repo: site}

  GITEA_LIST_BRANCHES:
    name: List branches
    description: "List a repository's branches, each with its latest commit."
    api: GET /repos/{owner}/{repo}/branches
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: limit, type: integer, minimum: 1, maximum: 50, value: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping: {branches: '[].{name: name, sha: commit.id, protected: protected}'}
    scopes: ['read:repository']
    args_fixture: {owner: acme, repo: site}

  GITEA_CREATE_BRANCH:
    name: Create branch
    description: Create a branch from another.
    api: POST /repos/{owner}/{repo}/branches
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: branch, required: true, description: The new branch's name.}
      - {name: from_branch, description: The branch to start from. By default the main branch.}
    sends: {json: {new_branch_name: '{{ branch }}', old_ref_name: '{{ from_branch }}'}}
    mapping: {name: name, sha: commit.id}
    scopes: ['write:repository']
    args_fixture: {owner: acme, repo: site, branch: fix-logo}

  GITEA_CREATE_WEBHOOK:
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
        type: gitea
        active: true
        config: {content_type: json, url: '{{ url }}', secret: '{{ secret }}'}
    redact: [secret, config.secret]
    mapping: {id: id, events: events}
    scopes: ['write:repository']
    args_fixture:
      owner: acme
      repo: site
      url: https://hooks.example.com/in
      secret: a-long-random-text
      events: [issues]

  GITEA_DELETE_WEBHOOK:
    name: Delete webhook
    description: Remove a webhook from a repository.
    api: DELETE /repos/{owner}/{repo}/hooks/{hook_id}
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
      - {name: hook_id, type: integer, required: true, description: The webhook's id.}
    scopes: ['write:repository']
    args_fixture: {owner: acme, repo: site, hook_id: 1}

triggers:
  GITEA_ISSUE_OPENED:
    name: Issue opened
    description: Someone opened an issue in a repository.
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
    webhook:
      verify: github
      register:
        tool: GITEA_CREATE_WEBHOOK
        arguments:
          owner: '{{ args.owner }}'
          repo: '{{ args.repo }}'
          url: '{{ url }}'
          secret: '{{ secret }}'
          events: [issues]
      remove:
        tool: GITEA_DELETE_WEBHOOK
        arguments: {owner: '{{ args.owner }}', repo: '{{ args.repo }}', hook_id: '{{ hook_id }}'}
    when: _headers."x-gitea-event" == 'issues' && action == 'opened'
    mapping:
      number: issue.number
      title: issue.title
      body: issue.body
      author: issue.user.login
      url: issue.html_url
      repository: repository.full_name
    sample_headers: {x-gitea-event: issues}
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

  GITEA_COMMENT_ADDED:
    name: Comment added
    description: Someone commented on an issue or a pull request.
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
    webhook:
      verify: github
      register:
        tool: GITEA_CREATE_WEBHOOK
        arguments:
          owner: '{{ args.owner }}'
          repo: '{{ args.repo }}'
          url: '{{ url }}'
          secret: '{{ secret }}'
          events: [issue_comment]
      remove:
        tool: GITEA_DELETE_WEBHOOK
        arguments: {owner: '{{ args.owner }}', repo: '{{ args.repo }}', hook_id: '{{ hook_id }}'}
    when: _headers."x-gitea-event" == 'issue_comment' && action == 'created'
    mapping:
      number: issue.number
      body: comment.body
      author: comment.user.login
      url: comment.html_url
      repository: repository.full_name
    sample_headers: {x-gitea-event: issue_comment}
    sample:
      action: created
      issue: {number: 7}
      comment:
        body: Fixed.
        user: {login: ann}
        html_url: https://example.com/acme/site/issues/7
      repository: {full_name: acme/site}
    args_fixture: {owner: acme, repo: site}

  GITEA_PULL_REQUEST_OPENED:
    name: Pull request opened
    description: Someone opened a pull request.
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
    webhook:
      verify: github
      register:
        tool: GITEA_CREATE_WEBHOOK
        arguments:
          owner: '{{ args.owner }}'
          repo: '{{ args.repo }}'
          url: '{{ url }}'
          secret: '{{ secret }}'
          events: [pull_request]
      remove:
        tool: GITEA_DELETE_WEBHOOK
        arguments: {owner: '{{ args.owner }}', repo: '{{ args.repo }}', hook_id: '{{ hook_id }}'}
    when: _headers."x-gitea-event" == 'pull_request' && action == 'opened'
    mapping:
      number: pull_request.number
      title: pull_request.title
      author: pull_request.user.login
      head: pull_request.head.ref
      base: pull_request.base.ref
      repository: repository.full_name
    sample_headers: {x-gitea-event: pull_request}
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

  GITEA_PULL_REQUEST_MERGED:
    name: Pull request merged
    description: A pull request was merged.
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
    webhook:
      verify: github
      register:
        tool: GITEA_CREATE_WEBHOOK
        arguments:
          owner: '{{ args.owner }}'
          repo: '{{ args.repo }}'
          url: '{{ url }}'
          secret: '{{ secret }}'
          events: [pull_request]
      remove:
        tool: GITEA_DELETE_WEBHOOK
        arguments: {owner: '{{ args.owner }}', repo: '{{ args.repo }}', hook_id: '{{ hook_id }}'}
    when: _headers."x-gitea-event" == 'pull_request' && action == 'closed' && pull_request.merged
    mapping:
      number: pull_request.number
      title: pull_request.title
      base: pull_request.base.ref
      merged_by: sender.login
      url: pull_request.html_url
      repository: repository.full_name
    sample_headers: {x-gitea-event: pull_request}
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

  GITEA_COMMITS_PUSHED:
    name: Commits pushed
    description: Someone pushed commits to a branch.
    parameters:
      - {name: owner, required: true, description: The user or organization that owns the repository.}
      - {name: repo, required: true, description: "The repository's name, without its owner."}
    webhook:
      verify: github
      register:
        tool: GITEA_CREATE_WEBHOOK
        arguments:
          owner: '{{ args.owner }}'
          repo: '{{ args.repo }}'
          url: '{{ url }}'
          secret: '{{ secret }}'
          events: [push]
      remove:
        tool: GITEA_DELETE_WEBHOOK
        arguments: {owner: '{{ args.owner }}', repo: '{{ args.repo }}', hook_id: '{{ hook_id }}'}
    when: _headers."x-gitea-event" == 'push' && commits
    mapping:
      ref: ref
      pusher: sender.login
      commits: 'commits[].{sha: id, message: message}'
      repository: repository.full_name
    sample_headers: {x-gitea-event: push}
    sample:
      ref: refs/heads/main
      sender: {login: ann}
      commits:
        - {id: '9fceb02', message: Sharpen the logo}
      repository: {full_name: acme/site}
    args_fixture: {owner: acme, repo: site}
