tools:
  GITLAB_GET_CURRENT_USER:
    name: Get current user
    description: Get the id and name of the connected GitLab user.
    keywords: [who am I, my profile]
    api: GET /user
    mapping: {id: id, username: username, name: name, email: email}
    scopes: [read_api]
    args_fixture: {}

  GITLAB_SEARCH_USERS:
    name: Search users
    description: Find users by name or user name, to get the id for assigning.
    api: GET /users?search={query}&per_page={limit}
    parameters:
      - {name: query, required: true, description: Words to look for.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping: {users: '[].{id: id, username: username, name: name}'}
    scopes: [read_api]
    args_fixture: {query: site}

  GITLAB_LIST_PROJECTS:
    name: List projects
    description: List or search the projects of which the user is a member.
    keywords: [repositories]
    api: GET /projects?membership=true&simple=true&order_by=last_activity_at&search={query}&per_page={limit}
    parameters:
      - {name: query, description: Words to look for.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping:
      projects: '[].{id: id, path: path_with_namespace, description: description, default_branch: default_branch, url:
        web_url}'
    scopes: [read_api]
    args_fixture: {query: site}

  GITLAB_LIST_ISSUES:
    name: List issues
    description: "List or search a project's issues, newest first."
    keywords: [open bugs]
    api: GET /projects/{project}/issues?search={query}&assignee_username={assignee}&per_page={limit}
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
      - {name: state, type: string, enum: [opened, closed, all], value: opened, description: Which ones to list.}
      - {name: query, description: Words to look for.}
      - {name: labels, description: 'Only those with these labels, separated by commas.'}
      - {name: assignee, description: Only those assigned to this user name.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping:
      issues: '[].{iid: iid, title: title, state: state, author: author.username, labels: labels, assignees: assignees[].username,
        updated_at: updated_at, url: web_url}'
    important: true
    scopes: [read_api]
    args_fixture: {project: acme/site, query: site}

  GITLAB_GET_ISSUE:
    name: Get issue
    description: Read one issue with its full text.
    api: GET /projects/{project}/issues/{iid}
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
      - {name: iid, type: integer, required: true, description: "The issue's number in its project, as in #7."}
    mapping:
      iid: iid
      title: title
      state: state
      author: author.username
      labels: labels
      assignees: assignees[].username
      updated_at: updated_at
      url: web_url
      description: description
      due_date: due_date
      milestone: milestone.title
    scopes: [read_api]
    args_fixture: {project: acme/site, iid: 7}

  GITLAB_CREATE_ISSUE:
    name: Create issue
    description: Open a new issue in a project.
    keywords: [file a bug, report]
    api: POST /projects/{project}/issues
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
      - {name: title, required: true, description: The title.}
      - {name: description, description: 'The text, in Markdown.'}
      - {name: labels, description: 'Label names, separated by commas.'}
      - {name: assignee_ids, type: array, items: {type: integer}, description: 'The ids of the users to assign, from searching
          users.'}
    mapping: {iid: iid, title: title, state: state, url: web_url}
    important: true
    scopes: [api]
    args_fixture:
      project: acme/site
      title: The logo is blurred
      description: It shows on the start page.

  GITLAB_UPDATE_ISSUE:
    name: Update issue
    description: Edit, close, reopen, label or assign an issue. What you leave out stays as it is.
    api: PUT /projects/{project}/issues/{iid}
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
      - {name: iid, type: integer, required: true, description: "The issue's number in its project, as in #7."}
      - {name: title, description: The title.}
      - {name: description, description: 'The text, in Markdown.'}
      - {name: state_event, type: string, enum: [close, reopen], description: Close or reopen it.}
      - {name: add_labels, description: 'Labels to add, separated by commas.'}
      - {name: remove_labels, description: 'Labels to remove, separated by commas.'}
      - {name: assignee_ids, type: array, items: {type: integer}, description: 'The ids of the users to assign, from searching
          users.'}
    mapping:
      iid: iid
      title: title
      state: state
      author: author.username
      labels: labels
      assignees: assignees[].username
      updated_at: updated_at
      url: web_url
    scopes: [api]
    args_fixture:
      project: acme/site
      iid: 7
      title: The logo is blurred
      description: It shows on the start page.
      state_event: close

  GITLAB_LIST_COMMENTS:
    name: List comments
    description: Read the comments on an issue or a merge request, oldest first.
    keywords: [notes, discussion]
    api: GET /projects/{project}/{kind}/{iid}/notes?sort=asc&per_page={limit}
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
      - {name: kind, type: string, enum: [issues, merge_requests], value: issues, description: What iid is the number of.}
      - {name: iid, type: integer, required: true, description: 'The number of the issue or merge request, as in #7 or !8.'}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping:
      comments: '[].{id: id, author: author.username, body: body, system: system, created_at: created_at}'
    scopes: [read_api]
    args_fixture: {project: acme/site, iid: 7}

  GITLAB_ADD_COMMENT:
    name: Add comment
    description: Comment on an issue or a merge request.
    keywords: [note, reply]
    api: POST /projects/{project}/{kind}/{iid}/notes
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
      - {name: kind, type: string, enum: [issues, merge_requests], required: true, description: What iid is the number of.}
      - {name: iid, type: integer, required: true, description: 'The number of the issue or merge request, as in #7 or !8.'}
      - {name: body, required: true, description: 'The text, in Markdown.'}
    mapping: {id: id, created_at: created_at}
    scopes: [api]
    args_fixture: {project: acme/site, kind: merge_requests, iid: 8, body: It shows on the start page.}

  GITLAB_LIST_MERGE_REQUESTS:
    name: List merge requests
    description: "List a project's merge requests, newest first."
    keywords: [MRs]
    api: GET /projects/{project}/merge_requests?search={query}&per_page={limit}
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
      - {name: state, type: string, enum: [opened, merged, closed, all], value: opened, description: Which ones to list.}
      - {name: query, description: Words to look for.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping:
      merge_requests: '[].{iid: iid, title: title, state: state, draft: draft, author: author.username, source_branch:
        source_branch, target_branch: target_branch, updated_at: updated_at, url: web_url}'
    scopes: [read_api]
    args_fixture: {project: acme/site, query: site}

  GITLAB_GET_MERGE_REQUEST:
    name: Get merge request
    description: Read one merge request, with its pipeline and whether it can be merged.
    keywords: [MR]
    api: GET /projects/{project}/merge_requests/{iid}
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
      - {name: iid, type: integer, required: true, description: "The merge request's number in its project, as in !8."}
    mapping:
      iid: iid
      title: title
      state: state
      draft: draft
      author: author.username
      source_branch: source_branch
      target_branch: target_branch
      updated_at: updated_at
      url: web_url
      description: description
      sha: sha
      merge_status: detailed_merge_status
      has_conflicts: has_conflicts
      pipeline: head_pipeline.status
    scopes: [read_api]
    args_fixture: {project: acme/site, iid: 8}

  GITLAB_GET_MERGE_REQUEST_DIFF:
    name: Get merge request diff
    description: 'Get the changes of a merge request: each file with its diff.'
    keywords: [MR]
    api: GET /projects/{project}/merge_requests/{iid}/changes
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
      - {name: iid, type: integer, required: true, description: "The merge request's number in its project, as in !8."}
    mapping:
      files: 'changes[].{path: new_path, old_path: old_path, new_file: new_file, deleted_file: deleted_file, diff: diff}'
      overflow: overflow
    scopes: [read_api]
    args_fixture: {project: acme/site, iid: 8}

  GITLAB_CREATE_MERGE_REQUEST:
    name: Create merge request
    description: Open a merge request from one branch into another.
    keywords: [MR]
    api: POST /projects/{project}/merge_requests
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
      - {name: title, required: true, description: The title.}
      - {name: source_branch, required: true, description: The branch that holds the changes.}
      - {name: target_branch, required: true, description: The branch to merge into.}
      - {name: description, description: 'The text, in Markdown.'}
    mapping:
      iid: iid
      title: title
      state: state
      draft: draft
      author: author.username
      source_branch: source_branch
      target_branch: target_branch
      updated_at: updated_at
      url: web_url
    important: true
    scopes: [api]
    args_fixture:
      project: acme/site
      title: The logo is blurred
      source_branch: fix-logo
      target_branch: main
      description: It shows on the start page.

  GITLAB_APPROVE_MERGE_REQUEST:
    name: Approve merge request
    description: Approve a merge request as the connected user.
    keywords: [MR]
    api: POST /projects/{project}/merge_requests/{iid}/approve
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
      - {name: iid, type: integer, required: true, description: "The merge request's number in its project, as in !8."}
    mapping: {approved_by: 'approved_by[].user.username'}
    scopes: [api]
    args_fixture: {project: acme/site, iid: 8}

  GITLAB_ACCEPT_MERGE_REQUEST:
    name: Merge a merge request
    description: Merge a merge request into its target branch.
    keywords: [MR]
    api: PUT /projects/{project}/merge_requests/{iid}/merge
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
      - {name: iid, type: integer, required: true, description: "The merge request's number in its project, as in !8."}
      - {name: squash, type: boolean, description: Squash its commits into one.}
    mapping: {iid: iid, state: state, merge_commit_sha: merge_commit_sha}
    scopes: [api]
    args_fixture: {project: acme/site, iid: 8}

  GITLAB_GET_FILE:
    name: Get file
    description: Read a text file from a project's repository.
    keywords: [contents, README]
    api: GET /projects/{project}/repository/files/{path}
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
      - {name: path, required: true, description: The file's path in the repository.}
      - {name: ref, value: HEAD, description: 'A branch, tag or commit.'}
    mapping: {path: file_path, size: size, content: from_base64(content)}
    scopes: [read_api]
    args_fixture: {project: acme/site, path: README.md}

  GITLAB_LIST_FILES:
    name: List files
    description: List the files and folders in one folder of a project's repository.
    keywords: [tree, directory]
    api: GET /projects/{project}/repository/tree?per_page=100
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
      - {name: path, description: The folder. By default the top one.}
      - {name: ref, description: 'A branch, tag or commit. By default the main branch.'}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping: {entries: '[].{path: path, type: type}'}
    scopes: [read_api]
    args_fixture: {project: acme/site}

  GITLAB_WRITE_FILE:
    name: Write file
    description: Create or replace one file in a repository, as a commit.
    keywords: [commit a change, edit file]
    api: POST /projects/{project}/repository/commits
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
      - {name: path, required: true, description: The file's path in the repository.}
      - {name: content, required: true, description: The file's whole new text.}
      - {name: message, required: true, description: The commit message.}
      - {name: branch, required: true, description: The branch to commit to.}
      - {name: action, type: string, enum: [create, update], required: true, description: Whether the file is new or exists.}
    sends:
      json:
        actions:
          - {action: '{{ action }}', file_path: '{{ path }}', content: '{{ content }}'}
        commit_message: '{{ message }}'
    mapping: {commit: id, url: web_url}
    destructive: true
    scopes: [api]
    args_fixture:
      project: acme/site
      path: README.md
      content: Hello
      message: Update the README
      branch: fix-logo
      action: update

  GITLAB_LIST_COMMITS:
    name: List commits
    description: List the commits of a branch, newest first.
    keywords: [history]
    api: GET /projects/{project}/repository/commits?ref_name={ref}&per_page={limit}
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
      - {name: ref, description: 'A branch, tag or commit. By default the main branch.'}
      - {name: path, description: Only commits that touch this file or folder.}
      - {name: since, description: 'Only those from this time on, as in 2026-01-31T00:00:00Z.'}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping: {commits: '[].{sha: id, title: title, author: author_name, date: authored_date}'}
    scopes: [read_api]
    args_fixture: {project: acme/site}

  GITLAB_CREATE_BRANCH:
    name: Create branch
    description: Create a branch from another, or at a commit.
    api: POST /projects/{project}/repository/branches
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
      - {name: branch, required: true, description: The new branch's name.}
      - {name: ref, required: true, description: The branch or commit to start from.}
    mapping: {name: name, sha: commit.id}
    scopes: [api]
    args_fixture: {project: acme/site, branch: fix-logo, ref: main}

  GITLAB_LIST_PIPELINES:
    name: List pipelines
    description: "List a project's CI pipelines, newest first, to see whether a build passed or failed."
    api: GET /projects/{project}/pipelines?per_page={limit}
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
      - {name: ref, description: Only those of this branch or tag.}
      - {name: status, type: string, enum: [running, pending, success, failed, canceled], description: Only those with
          this status.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping:
      pipelines: '[].{id: id, status: status, ref: ref, sha: sha, created_at: created_at, url: web_url}'
    scopes: [read_api]
    args_fixture: {project: acme/site}

  GITLAB_LIST_PIPELINE_JOBS:
    name: List pipeline jobs
    description: List the jobs of one pipeline, with the reason for each failure.
    api: GET /projects/{project}/pipelines/{pipeline_id}/jobs?per_page={limit}
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
      - {name: pipeline_id, type: integer, required: true, description: The pipeline's id.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: page, type: integer, description: 'The page to return, from 1.'}
    mapping:
      jobs: '[].{id: id, name: name, stage: stage, status: status, failure_reason: failure_reason}'
    scopes: [read_api]
    args_fixture: {project: acme/site, pipeline_id: 41}

  GITLAB_GET_JOB_LOG:
    name: Get job log
    description: Read the log output of a CI job.
    keywords: [trace]
    api: GET /projects/{project}/jobs/{job_id}/trace
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
      - {name: job_id, type: integer, required: true, description: The job's id.}
    scopes: [read_api]
    args_fixture: {project: acme/site, job_id: 52}

  GITLAB_CREATE_WEBHOOK:
    name: Create webhook
    description: Add a webhook that sends a project's events to a URL. Triggers use it.
    api: POST /projects/{project}/hooks
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
      - {name: url, required: true, description: Where the events are to be sent.}
      - {name: secret, required: true, description: The secret with which deliveries are signed.}
      - {name: event, type: string, enum: [issues, merge_requests, note, pipeline], required: true, description: The kind of
          events to send.}
    sends:
      json:
        push_events: false
        issues_events: "{{ event == 'issues' }}"
        merge_requests_events: "{{ event == 'merge_requests' }}"
        note_events: "{{ event == 'note' }}"
        pipeline_events: "{{ event == 'pipeline' }}"
        token: '{{ secret }}'
    redact: [secret, token]
    mapping: {id: id}
    scopes: [api]
    args_fixture:
      project: acme/site
      url: https://hooks.example.com/in
      secret: a-long-random-text
      event: issues

  GITLAB_DELETE_WEBHOOK:
    name: Delete webhook
    description: Remove a webhook from a project.
    api: DELETE /projects/{project}/hooks/{hook_id}
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
      - {name: hook_id, type: integer, required: true, description: The webhook's id.}
    scopes: [api]
    args_fixture: {project: acme/site, hook_id: 1}

triggers:
  GITLAB_ISSUE_OPENED:
    name: Issue opened
    description: Someone opened an issue in a project.
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
    webhook:
      verify: {type: token, header: X-Gitlab-Token}
      register:
        tool: GITLAB_CREATE_WEBHOOK
        arguments:
          project: '{{ args.project }}'
          url: '{{ url }}'
          secret: '{{ secret }}'
          event: issues
      remove:
        tool: GITLAB_DELETE_WEBHOOK
        arguments: {project: '{{ args.project }}', hook_id: '{{ hook_id }}'}
    when: object_kind == 'issue' && object_attributes.action == 'open'
    mapping:
      iid: object_attributes.iid
      title: object_attributes.title
      description: object_attributes.description
      url: object_attributes.url
      user: user.username
      project: project.path_with_namespace
    sample:
      object_kind: issue
      object_attributes:
        action: open
        iid: 7
        title: The logo is blurred
        description: On the start page.
        url: https://example.com/7
      user: {username: ann}
      project: {path_with_namespace: acme/site}
    args_fixture: {project: acme/site}

  GITLAB_MERGE_REQUEST_OPENED:
    name: Merge request opened
    description: Someone opened a merge request.
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
    webhook:
      verify: {type: token, header: X-Gitlab-Token}
      register:
        tool: GITLAB_CREATE_WEBHOOK
        arguments:
          project: '{{ args.project }}'
          url: '{{ url }}'
          secret: '{{ secret }}'
          event: merge_requests
      remove:
        tool: GITLAB_DELETE_WEBHOOK
        arguments: {project: '{{ args.project }}', hook_id: '{{ hook_id }}'}
    when: object_kind == 'merge_request' && object_attributes.action == 'open'
    mapping:
      iid: object_attributes.iid
      title: object_attributes.title
      source_branch: object_attributes.source_branch
      target_branch: object_attributes.target_branch
      user: user.username
      project: project.path_with_namespace
    sample:
      object_kind: merge_request
      object_attributes:
        action: open
        iid: 8
        title: Sharpen the logo
        source_branch: fix-logo
        target_branch: main
      user: {username: ann}
      project: {path_with_namespace: acme/site}
    args_fixture: {project: acme/site}

  GITLAB_COMMENT_ADDED:
    name: Comment added
    description: Someone commented on an issue, a merge request or a commit.
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
    webhook:
      verify: {type: token, header: X-Gitlab-Token}
      register:
        tool: GITLAB_CREATE_WEBHOOK
        arguments:
          project: '{{ args.project }}'
          url: '{{ url }}'
          secret: '{{ secret }}'
          event: note
      remove:
        tool: GITLAB_DELETE_WEBHOOK
        arguments: {project: '{{ args.project }}', hook_id: '{{ hook_id }}'}
    when: object_kind == 'note' && object_attributes.action != 'update'
    mapping:
      commented_on: object_attributes.noteable_type
      iid: issue.iid || merge_request.iid
      body: object_attributes.note
      url: object_attributes.url
      user: user.username
      project: project.path_with_namespace
    sample:
      object_kind: note
      object_attributes: {action: create, noteable_type: Issue, note: Fixed., url: 'https://example.com/7#note_1'}
      issue: {iid: 7}
      user: {username: ann}
      project: {path_with_namespace: acme/site}
    args_fixture: {project: acme/site}

  GITLAB_PIPELINE_FAILED:
    name: Pipeline failed
    description: A pipeline failed.
    parameters:
      - {name: project, required: true, description: "The project's full path, such as acme/site, or its id."}
    webhook:
      verify: {type: token, header: X-Gitlab-Token}
      register:
        tool: GITLAB_CREATE_WEBHOOK
        arguments:
          project: '{{ args.project }}'
          url: '{{ url }}'
          secret: '{{ secret }}'
          event: pipeline
      remove:
        tool: GITLAB_DELETE_WEBHOOK
        arguments: {project: '{{ args.project }}', hook_id: '{{ hook_id }}'}
    when: object_kind == 'pipeline' && object_attributes.status == 'failed'
    mapping:
      id: object_attributes.id
      ref: object_attributes.ref
      sha: object_attributes.sha
      user: user.username
      project: project.path_with_namespace
    sample:
      object_kind: pipeline
      object_attributes: {status: failed, id: 41, ref: main, sha: '9fceb02'}
      user: {username: ann}
      project: {path_with_namespace: acme/site}
    args_fixture: {project: acme/site}
