tools:
  JIRA_GET_CURRENT_USER:
    name: Get current user
    description: Get the id and name of the connected Jira user.
    keywords: [who am I]
    api: GET /myself
    mapping:
      id: accountId
      name: displayName
      email: emailAddress
      time_zone: timeZone
    scopes: ['read:jira-user']
    args_fixture: {}

  JIRA_SEARCH_ISSUES:
    name: Search issues
    description: Search issues with JQL, such as those of a project or a sprint, or those assigned to someone.
    keywords: [tickets, list, backlog]
    api: GET /search/jql?fields=summary,status,issuetype,priority,assignee,updated&maxResults={limit}&nextPageToken={cursor}
    parameters:
      - {name: jql, required: true, description: 'A JQL query with at least one condition, such as assignee = currentUser()
          or text ~ "logo".'}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      issues: 'issues[].{key: key, summary: fields.summary, status: fields.status.name, type: fields.issuetype.name, priority:
        fields.priority.name, assignee: fields.assignee.displayName, updated: fields.updated}'
      next_cursor: nextPageToken
    important: true
    scopes: ['read:jira-work']
    args_fixture: {jql: project = WEB AND statusCategory != Done ORDER BY updated DESC}

  JIRA_GET_ISSUE:
    name: Get issue
    description: Read one issue with its description and status.
    keywords: [ticket]
    api: GET /issue/{key}?fields=summary,status,issuetype,priority,assignee,updated,description,reporter,labels,duedate,parent,subtasks,issuelinks
    parameters:
      - {name: key, required: true, description: "The issue's key, such as WEB-7."}
    mapping:
      key: key
      summary: fields.summary
      status: fields.status.name
      type: fields.issuetype.name
      priority: fields.priority.name
      assignee: fields.assignee.displayName
      updated: fields.updated
      description: fields.description
      reporter: fields.reporter.displayName
      labels: fields.labels
      due_date: fields.duedate
      parent: fields.parent.key
      subtasks: fields.subtasks[].key
      links: 'fields.issuelinks[].{relation: outwardIssue && type.outward || type.inward, key: outwardIssue.key || inwardIssue.key}'
    scopes: ['read:jira-work']
    args_fixture: {key: WEB-7}

  JIRA_CREATE_ISSUE:
    name: Create issue
    description: Create an issue, such as a task, bug or story.
    keywords: [ticket, file a bug]
    api: POST /issue
    parameters:
      - {name: project, required: true, description: The project's key.}
      - {name: summary, required: true, description: The title.}
      - {name: issue_type, default: Task, description: "The type's name, such as Task, Bug or Story."}
      - {name: parent, description: 'The key of its epic or, for a subtask, of its parent.'}
      - {name: description, description: Plain text. Jira's wiki markup works too.}
      - {name: priority, description: "The priority's name, such as High."}
      - {name: labels, type: array, items: {type: string}, description: Labels.}
      - {name: due_date, description: 'The due date, as in 2026-01-31.'}
      - {name: fields, type: object, additionalProperties: true, description: 'Further fields by id, such as {"customfield_10016":
          3}.'}
    sends:
      json:
        fields:
          project: {key: '{{ project }}'}
          summary: '{{ summary }}'
          issuetype: {name: '{{ issue_type }}'}
          parent: {key: '{{ parent }}'}
          description: '{{ description }}'
          priority: {name: '{{ priority }}'}
          labels: '{{ labels }}'
          duedate: '{{ due_date }}'
    mapping: {id: id, key: key}
    important: true
    scopes: ['write:jira-work']
    args_fixture:
      project: WEB
      summary: The logo is blurred
      description: It shows on the start page.

  JIRA_UPDATE_ISSUE:
    name: Update issue
    description: >-
      Edit an issue's summary, description, priority, labels or due date. To change its status, transition it.
    keywords: [ticket]
    api: PUT /issue/{key}
    parameters:
      - {name: key, required: true, description: "The issue's key, such as WEB-7."}
      - {name: summary, description: The title.}
      - {name: description, description: Plain text. Jira's wiki markup works too.}
      - {name: priority, description: "The priority's name, such as High."}
      - {name: labels, type: array, items: {type: string}, description: Labels. They replace the present ones.}
      - {name: due_date, description: 'The due date, as in 2026-01-31.'}
      - {name: fields, type: object, additionalProperties: true, description: 'Further fields by id, such as {"customfield_10016":
          3}.'}
    sends:
      json:
        fields:
          summary: '{{ summary }}'
          description: '{{ description }}'
          priority: {name: '{{ priority }}'}
          labels: '{{ labels }}'
          duedate: '{{ due_date }}'
    scopes: ['write:jira-work']
    args_fixture:
      key: WEB-7
      summary: The logo is blurred
      description: It shows on the start page.

  JIRA_LIST_TRANSITIONS:
    name: List transitions
    description: List the transitions that an issue offers now, with their ids.
    api: GET /issue/{key}/transitions
    parameters:
      - {name: key, required: true, description: "The issue's key, such as WEB-7."}
    mapping: {transitions: 'transitions[].{id: id, name: name, to: to.name}'}
    scopes: ['read:jira-work']
    args_fixture: {key: WEB-7}

  JIRA_TRANSITION_ISSUE:
    name: Transition issue
    description: Move an issue to another status, such as In Progress or Done. List its transitions first.
    keywords: [ticket, close, resolve]
    api: POST /issue/{key}/transitions
    parameters:
      - {name: key, required: true, description: "The issue's key, such as WEB-7."}
      - {name: transition_id, required: true, description: The id of a transition that the issue offers now.}
    sends: {json: {transition: {id: '{{ transition_id }}'}}}
    destructive: true
    scopes: ['write:jira-work']
    args_fixture: {key: WEB-7, transition_id: '31'}

  JIRA_ASSIGN_ISSUE:
    name: Assign issue
    description: Assign an issue to a person.
    keywords: [ticket]
    api: PUT /issue/{key}/assignee
    parameters:
      - {name: key, required: true, description: "The issue's key, such as WEB-7."}
      - {name: user_id, required: true, description: "The user's id, from searching users."}
    sends: {json: {accountId: '{{ user_id }}'}}
    scopes: ['write:jira-work']
    args_fixture: {key: WEB-7, user_id: '5b10ac8d82e05b22cc7d4ef5'}

  JIRA_LIST_COMMENTS:
    name: List comments
    description: Read the comments on an issue, oldest first.
    api: GET /issue/{key}/comment?maxResults={limit}&startAt={offset}
    parameters:
      - {name: key, required: true, description: "The issue's key, such as WEB-7."}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: offset, type: integer, description: How many to skip.}
    mapping:
      comments: 'comments[].{id: id, author: author.displayName, body: body, created: created}'
      total: total
    scopes: ['read:jira-work']
    args_fixture: {key: WEB-7}

  JIRA_ADD_COMMENT:
    name: Add comment
    description: Comment on an issue.
    keywords: [ticket, reply]
    api: POST /issue/{key}/comment
    parameters:
      - {name: key, required: true, description: "The issue's key, such as WEB-7."}
      - {name: body, required: true, description: Plain text. Jira's wiki markup works too.}
    mapping: {id: id, created: created}
    scopes: ['write:jira-work']
    args_fixture: {key: WEB-7, body: Fixed in the next release.}

  JIRA_LOG_WORK:
    name: Log work
    description: Log time that was spent on an issue.
    keywords: [hours, worklog]
    api: POST /issue/{key}/worklog
    parameters:
      - {name: key, required: true, description: "The issue's key, such as WEB-7."}
      - {name: time_spent, required: true, description: 'The time, as in 1h 30m.'}
      - {name: comment, description: What was done.}
    sends: {json: {timeSpent: '{{ time_spent }}'}}
    mapping: {id: id, time_spent: timeSpent}
    scopes: ['write:jira-work']
    args_fixture: {key: WEB-7, time_spent: 1h 30m}

  JIRA_LINK_ISSUES:
    name: Link issues
    description: Link two issues, for example because one blocks the other.
    api: POST /issueLink
    parameters:
      - {name: key, required: true, description: "The issue's key, such as WEB-7."}
      - {name: other_key, required: true, description: 'The key of the other issue. With Blocks, this is the one that
          is blocked.'}
      - {name: link_type, default: Relates, description: "The link type's name, such as Blocks, Duplicate or Relates."}
    sends:
      json:
        inwardIssue: {key: '{{ key }}'}
        outwardIssue: {key: '{{ other_key }}'}
        type: {name: '{{ link_type }}'}
    scopes: ['write:jira-work']
    args_fixture: {key: WEB-7, other_key: WEB-8}

  JIRA_LIST_PROJECTS:
    name: List projects
    description: List the projects with their keys.
    api: GET /project
    mapping: {projects: '[].{id: id, key: key, name: name}'}
    scopes: ['read:jira-work']
    args_fixture: {}

  JIRA_GET_PROJECT:
    name: Get project
    description: Get a project with its issue types, components and versions.
    api: GET /project/{project}
    parameters:
      - {name: project, required: true, description: The project's key.}
    mapping:
      key: key
      name: name
      lead: lead.displayName
      issue_types: issueTypes[].name
      components: components[].name
      versions: versions[].name
    scopes: ['read:jira-work']
    args_fixture: {project: WEB}

  JIRA_LIST_FIELDS:
    name: List fields
    description: List the custom fields with their ids.
    api: GET /field
    mapping: {fields: '[?custom].{id: id, name: name, type: schema.type}'}
    scopes: ['read:jira-work']
    args_fixture: {}

  JIRA_SEARCH_USERS:
    name: Search users
    description: Find people by name or email address, to get the id for assigning.
    api: GET /user/search?maxResults={limit}
    parameters:
      - {name: query, required: true, description: Part of a name or an email address.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return.}
    mapping: {users: '[].{id: accountId, name: displayName, email: emailAddress, active: active}'}
    scopes: ['read:jira-user']
    args_fixture: {query: ann}

triggers:
  JIRA_ISSUE_CREATED:
    name: Issue created
    description: An issue was created in a project.
    parameters:
      - {name: project, required: true, description: The project's key.}
    poll:
      tool: JIRA_SEARCH_ISSUES
      arguments:
        jql: project = {{ quote(args.project) }} ORDER BY created DESC
        limit: 100
        cursor: '{{ page_token }}'
      every: '2m'
      items: issues
      id: key
      next_page: next_cursor
      newest_first: true
      max_pages: 10
    sample:
      issues:
        - key: WEB-7
          summary: The logo is blurred
          updated: 2026-01-05T10:00:00.000+0000
    args_fixture: {project: WEB}

  JIRA_ISSUE_UPDATED:
    name: Issue updated
    description: An issue of a project was created or changed.
    parameters:
      - {name: project, required: true, description: The project's key.}
    poll:
      tool: JIRA_SEARCH_ISSUES
      arguments:
        jql: project = {{ quote(args.project) }} ORDER BY updated DESC
        limit: 100
        cursor: '{{ page_token }}'
      every: '2m'
      items: issues
      id: key
      next_page: next_cursor
      newest_first: true
      max_pages: 10
      changed: updated
    sample:
      issues:
        - key: WEB-7
          summary: The logo is blurred
          updated: 2026-01-05T10:00:00.000+0000
    args_fixture: {project: WEB}
