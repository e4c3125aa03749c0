tools:
  ASANA_GET_CURRENT_USER:
    name: Get current user
    description: Get the connected Asana user, with the ids of their workspaces.
    keywords: [who am I]
    api: GET /users/me
    mapping: 'data.{id: gid, name: name, email: email, workspaces: workspaces[].{id: gid, name: name}}'
    scopes: ['users:read']
    args_fixture: {}

  ASANA_SEARCH:
    name: Search
    description: Find a task, project, person, team or tag by name, to get its id.
    api: GET /workspaces/{workspace_id}/typeahead?resource_type={kind}&count={limit}
    parameters:
      - {name: workspace_id, required: true, description: "The workspace's id, which the current user has."}
      - {name: query, required: true, description: Part of its name.}
      - {name: kind, type: string, enum: [task, project, user, team, tag], value: task, description: What to look for.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
    mapping: {matches: 'data[].{id: gid, name: name}'}
    scopes: ['workspaces.typeahead:read']
    args_fixture: {workspace_id: '1201', query: logo}

  ASANA_LIST_PROJECTS:
    name: List projects
    description: List a workspace's active projects.
    api: GET /projects?archived=false&workspace={workspace_id}&offset={cursor}
    parameters:
      - {name: workspace_id, required: true, description: "The workspace's id, which the current user has."}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping: {projects: 'data[].{id: gid, name: name}', next_cursor: next_page.offset}
    scopes: ['projects:read']
    args_fixture: {workspace_id: '1201'}

  ASANA_CREATE_PROJECT:
    name: Create project
    description: Create a project.
    api: POST /projects
    parameters:
      - {name: workspace_id, required: true, description: "The workspace's id, which the current user has."}
      - {name: team_id, description: 'The id of its team, from searching. An organization needs one.'}
      - {name: name, required: true, description: The name.}
      - {name: notes, description: 'The description, as plain text.'}
    sends:
      json:
        data:
          workspace: '{{ workspace_id }}'
          team: '{{ team_id }}'
          name: '{{ name }}'
          notes: '{{ notes }}'
    mapping: 'data.{id: gid, name: name, url: permalink_url}'
    scopes: ['projects:write']
    args_fixture:
      workspace_id: '1201'
      name: Sharpen the logo
      notes: It is blurred on the start page.

  ASANA_LIST_SECTIONS:
    name: List sections
    description: "List a project's sections, which are the columns of its board."
    api: GET /projects/{project_id}/sections
    parameters:
      - {name: project_id, required: true, description: The project's id.}
    mapping: {sections: 'data[].{id: gid, name: name}'}
    scopes: ['projects:read']
    args_fixture: {project_id: '1202'}

  ASANA_LIST_TASKS:
    name: List tasks
    description: List the tasks of a project. By default only open ones.
    api: GET /projects/{project_id}/tasks?opt_fields=name,completed,due_on,assignee.name,modified_at,permalink_url&offset={cursor}
    parameters:
      - {name: project_id, required: true, description: The project's id.}
      - {name: completed_since, value: now, description: 'Also list tasks that were completed since this time. With now,
          only open tasks are listed.'}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      tasks: 'data[].{id: gid, name: name, completed: completed, due_on: due_on, assignee: assignee.name, modified_at:
        modified_at, url: permalink_url}'
      next_cursor: next_page.offset
    important: true
    scopes: ['tasks:read']
    args_fixture: {project_id: '1202'}

  ASANA_LIST_ASSIGNED_TASKS:
    name: List assigned tasks
    description: List the tasks that are assigned to me or to another person.
    keywords: [my tasks, to-do]
    api: GET /tasks?opt_fields=name,completed,due_on,assignee.name,modified_at,permalink_url&workspace={workspace_id}&offset={cursor}
    parameters:
      - {name: workspace_id, required: true, description: "The workspace's id, which the current user has."}
      - {name: assignee, value: me, description: "A user's id or email address, or me."}
      - {name: completed_since, value: now, description: 'Also list tasks that were completed since this time. With now,
          only open tasks are listed.'}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      tasks: 'data[].{id: gid, name: name, completed: completed, due_on: due_on, assignee: assignee.name, modified_at:
        modified_at, url: permalink_url}'
      next_cursor: next_page.offset
    scopes: ['tasks:read']
    args_fixture: {workspace_id: '1201'}

  ASANA_GET_TASK:
    name: Get task
    description: Read one task with its description, projects and custom fields.
    api: GET /tasks/{task_id}
    parameters:
      - {name: task_id, required: true, description: The task's id.}
    mapping: 'data.{id: gid, name: name, completed: completed, due_on: due_on, assignee: assignee.name, modified_at: modified_at,
      url: permalink_url, notes: notes, parent: parent.gid, tags: tags[].name, projects: memberships[].{project: project.name,
      section: section.name}, custom_fields: custom_fields[].{name: name, value: display_value}}'
    scopes: ['tasks:read']
    args_fixture: {task_id: '1203'}

  ASANA_CREATE_TASK:
    name: Create task
    description: Create a task. Give a project, or else a workspace.
    keywords: [to-do]
    api: POST /tasks
    parameters:
      - {name: name, required: true, description: The name.}
      - {name: notes, description: 'The description, as plain text.'}
      - {name: assignee, description: "A user's id or email address, or me."}
      - {name: due_on, description: 'The due date, as in 2026-01-31.'}
      - {name: project_id, description: The project's id.}
      - {name: workspace_id, description: "The workspace's id, which the current user has."}
    sends:
      json:
        data:
          projects: ['{{ project_id }}']
          name: '{{ name }}'
          notes: '{{ notes }}'
          assignee: '{{ assignee }}'
          due_on: '{{ due_on }}'
          workspace: '{{ workspace_id }}'
    mapping: 'data.{id: gid, name: name, completed: completed, due_on: due_on, assignee: assignee.name, modified_at: modified_at,
      url: permalink_url}'
    important: true
    scopes: ['tasks:write']
    args_fixture:
      name: Sharpen the logo
      notes: It is blurred on the start page.
      project_id: '1202'
      workspace_id: '1201'

  ASANA_UPDATE_TASK:
    name: Update task
    description: Complete, rename, assign or reschedule a task. What you leave out stays as it is.
    keywords: [mark done, due date]
    api: PUT /tasks/{task_id}
    parameters:
      - {name: task_id, required: true, description: The task's id.}
      - {name: name, description: The name.}
      - {name: notes, description: 'The description, as plain text.'}
      - {name: assignee, description: "A user's id or email address, or me."}
      - {name: due_on, description: 'The due date, as in 2026-01-31.'}
      - {name: completed, type: boolean, description: 'Mark it as done, or as not done.'}
    sends:
      json:
        data:
          name: '{{ name }}'
          notes: '{{ notes }}'
          assignee: '{{ assignee }}'
          due_on: '{{ due_on }}'
          completed: '{{ completed }}'
    mapping: 'data.{id: gid, name: name, completed: completed, due_on: due_on, assignee: assignee.name, modified_at: modified_at,
      url: permalink_url}'
    scopes: ['tasks:write']
    args_fixture:
      task_id: '1203'
      name: Sharpen the logo
      notes: It is blurred on the start page.

  ASANA_DELETE_TASK:
    name: Delete task
    description: Move a task to the trash.
    api: DELETE /tasks/{task_id}
    parameters:
      - {name: task_id, required: true, description: The task's id.}
    scopes: ['tasks:delete']
    args_fixture: {task_id: '1203'}

  ASANA_LIST_SUBTASKS:
    name: List subtasks
    description: List the subtasks of a task.
    api: GET /tasks/{task_id}/subtasks?opt_fields=name,completed,due_on,assignee.name,modified_at,permalink_url&offset={cursor}
    parameters:
      - {name: task_id, required: true, description: The task's id.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      tasks: 'data[].{id: gid, name: name, completed: completed, due_on: due_on, assignee: assignee.name, modified_at:
        modified_at, url: permalink_url}'
      next_cursor: next_page.offset
    scopes: ['tasks:read']
    args_fixture: {task_id: '1203'}

  ASANA_CREATE_SUBTASK:
    name: Create subtask
    description: Add a subtask to a task.
    api: POST /tasks/{task_id}/subtasks
    parameters:
      - {name: task_id, required: true, description: The task's id.}
      - {name: name, required: true, description: The name.}
      - {name: notes, description: 'The description, as plain text.'}
      - {name: assignee, description: "A user's id or email address, or me."}
      - {name: due_on, description: 'The due date, as in 2026-01-31.'}
    sends:
      json:
        data:
          name: '{{ name }}'
          notes: '{{ notes }}'
          assignee: '{{ assignee }}'
          due_on: '{{ due_on }}'
    mapping: 'data.{id: gid, name: name, completed: completed, due_on: due_on, assignee: assignee.name, modified_at: modified_at,
      url: permalink_url}'
    scopes: ['tasks:write']
    args_fixture:
      task_id: '1203'
      name: Sharpen the logo
      notes: It is blurred on the start page.

  ASANA_MOVE_TASK:
    name: Move task
    description: Move a task to a section or column of a project's board.
    api: POST /sections/{section_id}/addTask
    parameters:
      - {name: section_id, required: true, description: The section's id.}
      - {name: task_id, required: true, description: The task's id.}
    sends: {json: {data: {task: '{{ task_id }}'}}}
    scopes: ['tasks:write']
    args_fixture: {section_id: '1204', task_id: '1203'}

  ASANA_LIST_COMMENTS:
    name: List comments
    description: "Read a task's comments and history, oldest first."
    api: GET /tasks/{task_id}/stories?offset={cursor}
    parameters:
      - {name: task_id, required: true, description: The task's id.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      stories: 'data[].{kind: resource_subtype, author: created_by.name, text: text, created_at: created_at}'
      next_cursor: next_page.offset
    scopes: ['stories:read']
    args_fixture: {task_id: '1203'}

  ASANA_ADD_COMMENT:
    name: Add comment
    description: Comment on a task.
    api: POST /tasks/{task_id}/stories
    parameters:
      - {name: task_id, required: true, description: The task's id.}
      - {name: text, required: true, description: 'The comment, as plain text.'}
    sends: {json: {data: {text: '{{ text }}'}}}
    mapping: {id: data.gid, created_at: data.created_at}
    scopes: ['stories:write']
    args_fixture: {task_id: '1203', text: This is done.}

triggers:
  ASANA_TASK_ADDED:
    name: Task added
    description: An open task was added to a project.
    parameters:
      - {name: project_id, required: true, description: The project's id.}
    poll:
      tool: ASANA_LIST_TASKS
      arguments: {project_id: '{{ args.project_id }}', limit: 100, cursor: '{{ page_token }}'}
      every: '2m'
      items: tasks
      next_page: next_cursor
    sample: {tasks: [{id: '1203', name: Sharpen the logo, completed: false}]}
    args_fixture: {project_id: '1202'}

  ASANA_TASK_COMPLETED:
    name: Task completed
    description: A task of a project was completed.
    parameters:
      - {name: project_id, required: true, description: The project's id.}
    poll:
      tool: ASANA_LIST_TASKS
      arguments:
        project_id: '{{ args.project_id }}'
        limit: 100
        cursor: '{{ page_token }}'
        completed_since: '{{ since }}'
      every: '2m'
      items: tasks
      next_page: next_cursor
      changed: completed
    when: completed
    sample: {tasks: [{id: '1203', name: Sharpen the logo, completed: true}]}
    args_fixture: {project_id: '1202'}
