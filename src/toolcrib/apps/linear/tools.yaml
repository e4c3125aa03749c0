tools:
  LINEAR_GET_CURRENT_USER:
    name: Get current user
    description: Get the id and name of the connected Linear user.
    keywords: [who am I]
    query: |
      {
        viewer {
          id
          name
          email
        }
      }
    mapping: viewer
    scopes: [read]
    args_fixture: {}

  LINEAR_LIST_TEAMS:
    name: List teams
    description: List the teams with their ids, keys and workflow states.
    keywords: [statuses]
    query: |
      query ($limit: Int = 20, $cursor: String) {
        teams(first: $limit, after: $cursor) {
          nodes {
            id
            key
            name
            states(first: 30) {
              nodes {
                id
                name
                type
              }
            }
          }
          pageInfo {
            hasNextPage
            endCursor
          }
        }
      }
    parameters:
      - {name: limit, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      teams: 'teams.nodes[].{id: id, key: key, name: name, states: states.nodes}'
      next_cursor: teams.pageInfo.hasNextPage && teams.pageInfo.endCursor || `null`
    scopes: [read]
    args_fixture: {}

  LINEAR_LIST_ISSUES:
    name: List issues
    description: "List a team's issues, newest first. By default only open ones."
    keywords: [backlog, tickets]
    query: |
      query ($team: String!, $state_types: [String!] = ["triage", "backlog", "unstarted", "started"], $limit: Int = 20, $cursor: String) {
        issues(
          filter: { team: { key: { eq: $team } }, state: { type: { in: $state_types } } }
          first: $limit
          after: $cursor
        ) {
          nodes {
            identifier
            title
            priorityLabel
            url
            updatedAt
            state {
              name
            }
            assignee {
              name
            }
          }
          pageInfo {
            hasNextPage
            endCursor
          }
        }
      }
    parameters:
      - {name: team, description: "The team's key, such as WEB."}
      - {name: state_types, description: 'Only issues in states of these types: triage, backlog, unstarted, started, completed,
          canceled.'}
      - {name: limit, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      issues: 'issues.nodes[].{id: identifier, title: title, state: state.name, priority: priorityLabel, assignee: assignee.name,
        updated_at: updatedAt, url: url}'
      next_cursor: issues.pageInfo.hasNextPage && issues.pageInfo.endCursor || `null`
    important: true
    scopes: [read]
    args_fixture: {team: WEB}

  LINEAR_LIST_MY_ISSUES:
    name: List my issues
    description: List the issues that are assigned to me, the connected user.
    query: |
      query ($state_types: [String!] = ["triage", "backlog", "unstarted", "started"], $limit: Int = 20, $cursor: String) {
        viewer {
          assignedIssues(
            filter: { state: { type: { in: $state_types } } }
            first: $limit
            after: $cursor
          ) {
            nodes {
              identifier
              title
              priorityLabel
              url
              updatedAt
              state {
                name
              }
              assignee {
                name
              }
            }
            pageInfo {
              hasNextPage
              endCursor
            }
          }
        }
      }
    parameters:
      - {name: state_types, description: 'Only issues in states of these types: triage, backlog, unstarted, started, completed,
          canceled.'}
      - {name: limit, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      issues: 'viewer.assignedIssues.nodes[].{id: identifier, title: title, state: state.name, priority: priorityLabel,
        assignee: assignee.name, updated_at: updatedAt, url: url}'
      next_cursor: viewer.assignedIssues.pageInfo.hasNextPage && viewer.assignedIssues.pageInfo.endCursor || `null`
    scopes: [read]
    args_fixture: {}

  LINEAR_SEARCH_ISSUES:
    name: Search issues
    description: Search all issues by words.
    keywords: [tickets]
    query: |
      query ($query: String!, $limit: Int = 20, $cursor: String) {
        searchIssues(term: $query, first: $limit, after: $cursor) {
          nodes {
            identifier
            title
            priorityLabel
            url
            updatedAt
            state {
              name
            }
            assignee {
              name
            }
          }
          pageInfo {
            hasNextPage
            endCursor
          }
        }
      }
    parameters:
      - {name: query, description: Words to look for.}
      - {name: limit, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      issues: 'searchIssues.nodes[].{id: identifier, title: title, state: state.name, priority: priorityLabel, assignee:
        assignee.name, updated_at: updatedAt, url: url}'
      next_cursor: searchIssues.pageInfo.hasNextPage && searchIssues.pageInfo.endCursor || `null`
    scopes: [read]
    args_fixture: {query: logo}

  LINEAR_GET_ISSUE:
    name: Get issue
    description: Read one issue with its description and up to 50 comments.
    keywords: [ticket]
    query: |
      query ($id: String!) {
        issue(id: $id) {
          id
          identifier
          title
          priorityLabel
          url
          updatedAt
          state {
            name
          }
          assignee {
            name
          }
          description
          dueDate
          team {
            id
            key
          }
          project {
            name
          }
          labels {
            nodes {
              name
            }
          }
          comments(first: 50) {
            nodes {
              body
              createdAt
              user {
                name
              }
            }
          }
        }
      }
    parameters:
      - {name: id, description: "The issue's identifier, such as WEB-7, or its id."}
    mapping: 'issue.{id: identifier, title: title, state: state.name, priority: priorityLabel, assignee: assignee.name,
      updated_at: updatedAt, url: url, uuid: id, description: description, due_date: dueDate, team: team, project: project.name,
      labels: labels.nodes[].name, comments: comments.nodes[].{author: user.name, body: body, created_at: createdAt}}'
    scopes: [read]
    args_fixture: {id: WEB-7}

  LINEAR_CREATE_ISSUE:
    name: Create issue
    description: Create an issue in a team.
    keywords: [ticket, file a bug]
    query: |
      mutation ($team_id: String!, $title: String!, $description: String, $priority: Int, $assignee_id: String, $state_id: String, $label_ids: [String!], $project_id: String, $cycle_id: String, $parent_id: String, $due_date: TimelessDate) {
        issueCreate(
          input: {
            teamId: $team_id
            title: $title
            description: $description
            priority: $priority
            assigneeId: $assignee_id
            stateId: $state_id
            labelIds: $label_ids
            projectId: $project_id
            cycleId: $cycle_id
            parentId: $parent_id
            dueDate: $due_date
          }
        ) {
          success
          issue {
            identifier
            title
            priorityLabel
            url
            updatedAt
            state {
              name
            }
            assignee {
              name
            }
          }
        }
      }
    parameters:
      - {name: team_id, description: "The team's id, from listing teams."}
      - {name: title, description: The title.}
      - {name: description, description: 'The text, in Markdown.'}
      - {name: priority, description: '1 is urgent, 2 high, 3 medium, 4 low, and 0 none.'}
      - {name: assignee_id, description: The id of the user to assign.}
      - {name: state_id, description: 'The id of a workflow state, from listing teams.'}
      - {name: label_ids, description: The ids of its labels.}
      - {name: project_id, description: The id of its project.}
      - {name: cycle_id, description: The id of its cycle.}
      - {name: parent_id, description: The id of its parent issue.}
      - {name: due_date, description: 'The due date, as in 2026-01-31.'}
    fails_when: issueCreate.success == `false`
    mapping: 'issueCreate.issue.{id: identifier, title: title, state: state.name, priority: priorityLabel, assignee: assignee.name,
      updated_at: updatedAt, url: url}'
    destructive: false
    important: true
    scopes: [write]
    args_fixture:
      team_id: '9cfb482a-81e3-4154-b5b9-2c805e70a02d'
      title: The logo is blurred
      description: It shows on the start page.

  LINEAR_UPDATE_ISSUE:
    name: Update issue
    description: Edit or assign an issue, change its priority, or move it to another state such as Done.
    keywords: [ticket, close, status]
    query: |
      mutation ($id: String!, $title: String, $description: String, $priority: Int, $assignee_id: String, $state_id: String, $label_ids: [String!], $project_id: String, $cycle_id: String, $parent_id: String, $due_date: TimelessDate) {
        issueUpdate(
          id: $id
          input: {
            title: $title
            description: $description
            priority: $priority
            assigneeId: $assignee_id
            stateId: $state_id
            labelIds: $label_ids
            projectId: $project_id
            cycleId: $cycle_id
            parentId: $parent_id
            dueDate: $due_date
          }
        ) {
          success
          issue {
            identifier
            title
            priorityLabel
            url
            updatedAt
            state {
              name
            }
            assignee {
              name
            }
          }
        }
      }
    parameters:
      - {name: id, description: "The issue's identifier, such as WEB-7, or its id."}
      - {name: title, description: The title.}
      - {name: description, description: 'The text, in Markdown.'}
      - {name: priority, description: '1 is urgent, 2 high, 3 medium, 4 low, and 0 none.'}
      - {name: assignee_id, description: The id of the user to assign.}
      - {name: state_id, description: 'The id of a workflow state, from listing teams.'}
      - {name: label_ids, description: The ids of its labels. They replace the present ones.}
      - {name: project_id, description: The id of its project.}
      - {name: cycle_id, description: The id of its cycle.}
      - {name: parent_id, description: The id of its parent issue.}
      - {name: due_date, description: 'The due date, as in 2026-01-31.'}
    fails_when: issueUpdate.success == `false`
    mapping: 'issueUpdate.issue.{id: identifier, title: title, state: state.name, priority: priorityLabel, assignee: assignee.name,
      updated_at: updatedAt, url: url}'
    destructive: true
    scopes: [write]
    args_fixture:
      id: WEB-7
      title: The logo is blurred
      description: It shows on the start page.

  LINEAR_ADD_COMMENT:
    name: Add comment
    description: Comment on an issue.
    keywords: [reply]
    query: |
      mutation ($id: String!, $body: String!) {
        commentCreate(input: { issueId: $id, body: $body }) {
          success
          comment {
            id
            url
          }
        }
      }
    parameters:
      - {name: id, description: "The issue's identifier, such as WEB-7, or its id."}
      - {name: body, description: 'The comment, in Markdown.'}
    fails_when: commentCreate.success == `false`
    mapping: commentCreate.comment
    destructive: false
    scopes: [write]
    args_fixture: {id: WEB-7, body: Fixed in the next release.}

  LINEAR_ARCHIVE_ISSUE:
    name: Archive issue
    description: Archive an issue, which hides it from lists.
    query: |
      mutation ($id: String!) {
        issueArchive(id: $id) {
          success
        }
      }
    parameters:
      - {name: id, description: "The issue's identifier, such as WEB-7, or its id."}
    fails_when: issueArchive.success == `false`
    mapping: 'issueArchive.{archived: success}'
    destructive: true
    scopes: [write]
    args_fixture: {id: WEB-7}

  LINEAR_LIST_USERS:
    name: List users
    description: Find people by name, to get the id for assigning.
    query: |
      query ($name: String, $limit: Int = 20, $cursor: String) {
        users(
          filter: { name: { containsIgnoreCase: $name } }
          first: $limit
          after: $cursor
        ) {
          nodes {
            id
            name
            email
            active
          }
          pageInfo {
            hasNextPage
            endCursor
          }
        }
      }
    parameters:
      - {name: name, description: Only those whose name holds this text.}
      - {name: limit, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      users: 'users.nodes[].{id: id, name: name, email: email, active: active}'
      next_cursor: users.pageInfo.hasNextPage && users.pageInfo.endCursor || `null`
    scopes: [read]
    args_fixture: {}

  LINEAR_LIST_LABELS:
    name: List labels
    description: List the issue labels with their ids.
    query: |
      query ($name: String, $limit: Int = 20, $cursor: String) {
        issueLabels(
          filter: { name: { containsIgnoreCase: $name } }
          first: $limit
          after: $cursor
        ) {
          nodes {
            id
            name
            team {
              key
            }
          }
          pageInfo {
            hasNextPage
            endCursor
          }
        }
      }
    parameters:
      - {name: name, description: Only those whose name holds this text.}
      - {name: limit, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      labels: 'issueLabels.nodes[].{id: id, name: name, team: team.key}'
      next_cursor: issueLabels.pageInfo.hasNextPage && issueLabels.pageInfo.endCursor || `null`
    scopes: [read]
    args_fixture: {}

  LINEAR_LIST_PROJECTS:
    name: List projects
    description: List the projects with their status and progress.
    query: |
      query ($name: String, $limit: Int = 20, $cursor: String) {
        projects(
          filter: { name: { containsIgnoreCase: $name } }
          first: $limit
          after: $cursor
        ) {
          nodes {
            id
            name
            progress
            targetDate
            url
            status {
              name
            }
            lead {
              name
            }
          }
          pageInfo {
            hasNextPage
            endCursor
          }
        }
      }
    parameters:
      - {name: name, description: Only those whose name holds this text.}
      - {name: limit, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      projects: 'projects.nodes[].{id: id, name: name, status: status.name, progress: progress, target_date: targetDate,
        lead: lead.name, url: url}'
      next_cursor: projects.pageInfo.hasNextPage && projects.pageInfo.endCursor || `null`
    scopes: [read]
    args_fixture: {}

  LINEAR_CREATE_PROJECT:
    name: Create project
    description: Create a project for a team.
    query: |
      mutation ($team_id: String!, $name: String!, $summary: String) {
        projectCreate(
          input: { teamIds: [$team_id], name: $name, description: $summary }
        ) {
          success
          project {
            id
            name
            url
          }
        }
      }
    parameters:
      - {name: team_id, description: "The team's id, from listing teams."}
      - {name: name, description: The project's name.}
      - {name: summary, description: One sentence about the project.}
    fails_when: projectCreate.success == `false`
    mapping: projectCreate.project
    destructive: false
    scopes: [write]
    args_fixture: {team_id: '9cfb482a-81e3-4154-b5b9-2c805e70a02d', name: Relaunch}

  LINEAR_LIST_CYCLES:
    name: List cycles
    description: List a team's current and coming cycles.
    keywords: [sprint]
    query: |
      query ($team: String!, $limit: Int = 20, $cursor: String) {
        cycles(
          filter: { team: { key: { eq: $team } }, isPast: { eq: false } }
          first: $limit
          after: $cursor
        ) {
          nodes {
            id
            number
            name
            startsAt
            endsAt
            isActive
            progress
          }
          pageInfo {
            hasNextPage
            endCursor
          }
        }
      }
    parameters:
      - {name: team, description: "The team's key, such as WEB."}
      - {name: limit, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      cycles: 'cycles.nodes[].{id: id, number: number, name: name, starts_at: startsAt, ends_at: endsAt, active: isActive,
        progress: progress}'
      next_cursor: cycles.pageInfo.hasNextPage && cycles.pageInfo.endCursor || `null`
    scopes: [read]
    args_fixture: {team: WEB}

triggers:
  LINEAR_ISSUE_CREATED:
    name: Issue created
    description: An issue was created in a team.
    parameters:
      - {name: team, required: true, description: "The team's key, such as WEB."}
    poll:
      tool: LINEAR_LIST_ISSUES
      arguments:
        team: '{{ args.team }}'
        state_types: [triage, backlog, unstarted, started, completed, canceled]
        limit: 50
        cursor: '{{ page_token }}'
      every: '2m'
      items: issues
      next_page: next_cursor
      newest_first: true
      max_pages: 10
    sample: {issues: [{id: WEB-7, title: The logo is blurred, state: Todo}]}
    args_fixture: {team: WEB}

  LINEAR_ISSUE_UPDATED:
    name: Issue updated
    description: >-
      An issue was changed. Add the trigger's URL as a webhook in Linear's API settings, and give its signing secret.
    webhook: {verify: {header: Linear-Signature}, id: _headers."linear-delivery"}
    when: type == 'Issue' && action == 'update'
    mapping:
      id: data.identifier
      title: data.title
      state: data.state.name
      changed_from: updatedFrom
      url: url
    sample:
      type: Issue
      action: update
      url: https://example.com/WEB-7
      data: {identifier: WEB-7, title: The logo is blurred, state: {name: Done}}
      updatedFrom: {priority: 3}

  LINEAR_COMMENT_ADDED:
    name: Comment added
    description: Someone commented on an issue. Add the trigger's URL as a webhook for comments in Linear's API settings,
      and give its signing secret.
    webhook: {verify: {header: Linear-Signature}, id: _headers."linear-delivery"}
    when: type == 'Comment' && action == 'create' && data.issue
    mapping: {issue: data.issue.identifier, body: data.body, author: data.user.name, url: url}
    sample:
      type: Comment
      action: create
      url: https://example.com/WEB-7#comment-1
      data: {body: Fixed., issue: {identifier: WEB-7}, user: {name: Ann}}
