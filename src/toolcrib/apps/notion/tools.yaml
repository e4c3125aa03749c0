tools:
  NOTION_SEARCH:
    name: Search
    description: Find pages and databases by title, to get their ids. The most recently edited come first.
    api: POST /search
    parameters:
      - {name: query, description: 'Words of the title. Without it, all that is shared is listed.'}
      - {name: kind, type: string, enum: [page, data_source], description: 'Only pages, or only the data sources of databases.'}
      - {name: limit, type: integer, minimum: 1, maximum: 100, default: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    sends:
      json:
        filter: {property: object, value: '{{ kind }}'}
        sort: {timestamp: last_edited_time, direction: descending}
        page_size: '{{ limit }}'
        start_cursor: '{{ cursor }}'
    mapping:
      results: >-
        results[].{id: id, kind: object, title: join('', (title || values(properties || `{}`)[?type ==
        'title'].title[])[].plain_text || `[]`), url: url, edited_at: last_edited_time}
      next_cursor: next_cursor
    read_only: true
    important: true
    args_fixture: {}

  NOTION_READ_PAGE:
    name: Read page
    description: Read a page's content as Markdown.
    api: GET /pages/{page_id}/markdown
    parameters:
      - {name: page_id, required: true, description: The page's id.}
    mapping: {markdown: markdown, truncated: truncated}
    important: true
    args_fixture: {page_id: b55c9c91-384d-452b-81db-d1ef79372b75}

  NOTION_GET_PAGE_PROPERTIES:
    name: Get page properties
    description: Get the title and property values of a page or a database row.
    api: GET /pages/{page_id}
    parameters:
      - {name: page_id, required: true, description: The page's id.}
    mapping:
      id: id
      url: url
      edited_at: last_edited_time
      values: >-
        from_items(map(&[@[0], (@[1] | [join('', (title || rich_text)[].plain_text || `[]`) || `null`, select.name,
        status.name, multi_select[].name, number, checkbox, date, people[].not_null(name, id), relation[].id, url,
        email, phone_number, files[].name, unique_id.number, created_time, last_edited_time, formula.not_null(string,
        number, boolean, date), rollup.not_null(number, date)] | [?@ != `null`] | [0])], items(properties)))
    args_fixture: {page_id: b55c9c91-384d-452b-81db-d1ef79372b75}

  NOTION_CREATE_PAGE:
    name: Create page
    description: Create a page under another page.
    keywords: [note, document]
    api: POST /pages
    parameters:
      - {name: parent_id, required: true, description: The id of the page to put it under.}
      - {name: title, required: true, description: The title.}
      - {name: markdown, description: 'The content, in Markdown.'}
    sends:
      json:
        properties: {title: {title: [{text: {content: '{{ title }}'}}]}}
        parent: {page_id: '{{ parent_id }}'}
    mapping: {id: id, url: url}
    important: true
    args_fixture:
      parent_id: '59833787-2cf9-4fdf-8782-e53db20768a5'
      title: Meeting notes
      markdown: We agreed on **Friday**.

  NOTION_APPEND_TO_PAGE:
    name: Append to page
    description: Add text to the end of a page.
    keywords: [add text]
    api: PATCH /pages/{page_id}/markdown
    parameters:
      - {name: page_id, required: true, description: The page's id.}
      - {name: markdown, required: true, description: 'The content, in Markdown.'}
    sends: {json: {type: insert_content, insert_content: {content: '{{ markdown }}'}}}
    mapping: {id: id}
    destructive: false
    args_fixture: {page_id: b55c9c91-384d-452b-81db-d1ef79372b75, markdown: We agreed on **Friday**.}

  NOTION_EDIT_PAGE_TEXT:
    name: Edit page text
    description: Replace one passage of a page's text.
    api: PATCH /pages/{page_id}/markdown
    parameters:
      - {name: page_id, required: true, description: The page's id.}
      - {name: old_text, required: true, description: 'The text to replace, exactly as reading the page gives it.'}
      - {name: new_text, required: true, description: The text to put in its place.}
    sends:
      json:
        type: update_content
        update_content: {content_updates: [{old_str: '{{ old_text }}', new_str: '{{ new_text }}'}]}
    mapping: {id: id}
    args_fixture:
      page_id: b55c9c91-384d-452b-81db-d1ef79372b75
      old_text: Friday
      new_text: Monday

  NOTION_REPLACE_PAGE_CONTENT:
    name: Replace page content
    description: Overwrite a page's whole content.
    keywords: [rewrite]
    api: PATCH /pages/{page_id}/markdown
    parameters:
      - {name: page_id, required: true, description: The page's id.}
      - {name: markdown, required: true, description: 'The content, in Markdown.'}
    sends: {json: {type: replace_content, replace_content: {new_str: '{{ markdown }}'}}}
    mapping: {id: id}
    args_fixture: {page_id: b55c9c91-384d-452b-81db-d1ef79372b75, markdown: We agreed on **Friday**.}

  NOTION_UPDATE_PAGE_PROPERTIES:
    name: Update page properties
    description: Rename a page, or change the property values of a database row, such as its status.
    api: PATCH /pages/{page_id}
    parameters:
      - {name: page_id, required: true, description: The page's id.}
      - {name: title, description: The title.}
      - {name: values, type: object, additionalProperties: true, description: 'Property values by name, each under its
          type: {"Status": {"status": {"name": "Done"}}, "Due": {"date": {"start": "2026-01-31"}}}.'}
    sends:
      json:
        properties: '{{ merge(values || `{}`, title && {title: {title: [{text: {content: title} }]} } || `{}`) }}'
    mapping:
      id: id
      url: url
      edited_at: last_edited_time
      values: >-
        from_items(map(&[@[0], (@[1] | [join('', (title || rich_text)[].plain_text || `[]`) || `null`, select.name,
        status.name, multi_select[].name, number, checkbox, date, people[].not_null(name, id), relation[].id, url,
        email, phone_number, files[].name, unique_id.number, created_time, last_edited_time, formula.not_null(string,
        number, boolean, date), rollup.not_null(number, date)] | [?@ != `null`] | [0])], items(properties)))
    args_fixture:
      page_id: b55c9c91-384d-452b-81db-d1ef79372b75
      title: Meeting notes
      values: {Done: {checkbox: true}}

  NOTION_TRASH_PAGE:
    name: Trash page
    description: Move a page or a database row to the trash.
    keywords: [delete, archive]
    api: PATCH /pages/{page_id}
    parameters:
      - {name: page_id, required: true, description: The page's id.}
    sends: {json: {in_trash: true}}
    mapping: {id: id, in_trash: in_trash}
    args_fixture: {page_id: b55c9c91-384d-452b-81db-d1ef79372b75}

  NOTION_LIST_DATA_SOURCES:
    name: List data sources
    description: "Turn a database's id into the ids of its data sources, which hold its rows."
    api: GET /databases/{database_id}
    parameters:
      - {name: database_id, required: true, description: "The database's id, as in its URL."}
    mapping: {data_sources: data_sources}
    args_fixture: {database_id: '248104cd-477e-80fd-b757-e945d38000bd'}

  NOTION_GET_DATABASE_COLUMNS:
    name: Get database columns
    description: "Get a database's schema: its columns with their types and options."
    api: GET /data_sources/{data_source_id}
    parameters:
      - {name: data_source_id, required: true, description: "The id of the database's data source, from searching."}
    mapping:
      id: id
      title: "join('', (title || values(properties || `{}`)[?type == 'title'].title[])[].plain_text || `[]`)"
      columns: 'values(properties)[].{name: name, type: type, options: (select || multi_select || status).options[].name}'
    args_fixture: {data_source_id: d9824bdc-8445-4327-be8b-5b47500af6ce}

  NOTION_QUERY_DATABASE:
    name: Query database
    description: List the rows of a database, with a filter and an order.
    keywords: [entries]
    api: POST /data_sources/{data_source_id}/query
    parameters:
      - {name: data_source_id, required: true, description: "The id of the database's data source, from searching."}
      - {name: filter, type: object, additionalProperties: true, description: 'A Notion filter, such as {"property": "Status",
          "status": {"equals": "Done"}}.'}
      - {name: sorts, type: array, items: {type: object, additionalProperties: true}, description: 'The order, such as
          [{"property": "Due", "direction": "ascending"}].'}
      - {name: limit, type: integer, minimum: 1, maximum: 100, default: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    sends: {json: {page_size: '{{ limit }}', start_cursor: '{{ cursor }}'}}
    mapping:
      rows: >-
        results[].{id: id, url: url, edited_at: last_edited_time, values: from_items(map(&[@[0], (@[1] | [join('',
        (title || rich_text)[].plain_text || `[]`) || `null`, select.name, status.name, multi_select[].name, number,
        checkbox, date, people[].not_null(name, id), relation[].id, url, email, phone_number, files[].name,
        unique_id.number, created_time, last_edited_time, formula.not_null(string, number, boolean, date),
        rollup.not_null(number, date)] | [?@ != `null`] | [0])], items(properties)))}
      next_cursor: next_cursor
    read_only: true
    important: true
    args_fixture:
      data_source_id: d9824bdc-8445-4327-be8b-5b47500af6ce
      sorts: [{property: Due, direction: ascending}]

  NOTION_ADD_DATABASE_ROW:
    name: Add database row
    description: Add a row to a database.
    keywords: [entry, item]
    api: POST /pages
    parameters:
      - {name: data_source_id, required: true, description: "The id of the database's data source, from searching."}
      - {name: title, required: true, description: The title.}
      - {name: values, type: object, additionalProperties: true, description: 'Property values by name, each under its
          type: {"Status": {"status": {"name": "Done"}}, "Due": {"date": {"start": "2026-01-31"}}}.'}
      - {name: markdown, description: 'The content, in Markdown.'}
    sends:
      json:
        properties: '{{ merge(values || `{}`, {title: {title: [{text: {content: title} }]} }) }}'
        parent: {data_source_id: '{{ data_source_id }}'}
    mapping: {id: id, url: url}
    args_fixture:
      data_source_id: d9824bdc-8445-4327-be8b-5b47500af6ce
      title: Meeting notes
      values: {Done: {checkbox: true}}
      markdown: We agreed on **Friday**.

  NOTION_LIST_COMMENTS:
    name: List comments
    description: Read the open comments on a page.
    api: GET /comments?block_id={page_id}&page_size={limit}&start_cursor={cursor}
    parameters:
      - {name: page_id, required: true, description: The page's id.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      comments: >-
        results[].{id: id, author_id: created_by.id, created_at: created_time, text: join('', rich_text[].plain_text
        || `[]`)}
      next_cursor: next_cursor
    args_fixture: {page_id: b55c9c91-384d-452b-81db-d1ef79372b75}

  NOTION_ADD_COMMENT:
    name: Add comment
    description: Comment on a page.
    api: POST /comments
    parameters:
      - {name: page_id, required: true, description: The page's id.}
      - {name: text, required: true, description: The comment.}
    sends:
      json:
        rich_text:
          - {text: {content: '{{ text }}'}}
        parent: {page_id: '{{ page_id }}'}
    mapping: {id: id}
    args_fixture: {page_id: b55c9c91-384d-452b-81db-d1ef79372b75, text: This looks good.}

  NOTION_LIST_USERS:
    name: List users
    description: List the people of the workspace with their ids.
    api: GET /users?page_size={limit}&start_cursor={cursor}
    parameters:
      - {name: limit, type: integer, minimum: 1, maximum: 100, value: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      users: 'results[].{id: id, name: name, email: person.email}'
      next_cursor: next_cursor
    args_fixture: {}

triggers:
  NOTION_ROW_ADDED:
    name: Row added
    description: A row was added to a database.
    parameters:
      - {name: data_source_id, required: true, description: "The id of the database's data source, from searching."}
    poll:
      tool: NOTION_QUERY_DATABASE
      arguments:
        data_source_id: '{{ args.data_source_id }}'
        sorts:
          - {timestamp: created_time, direction: descending}
        limit: 100
        cursor: '{{ page_token }}'
      every: '2m'
      items: rows
      next_page: next_cursor
      newest_first: true
      max_pages: 5
    sample: {rows: [{id: b55c9c91, values: {Name: Meeting notes}}]}
    args_fixture: {data_source_id: d9824bdc-8445-4327-be8b-5b47500af6ce}

  NOTION_ROW_CHANGED:
    name: Row changed
    description: A row of a database was added or changed.
    parameters:
      - {name: data_source_id, required: true, description: "The id of the database's data source, from searching."}
    poll:
      tool: NOTION_QUERY_DATABASE
      arguments:
        data_source_id: '{{ args.data_source_id }}'
        sorts:
          - {timestamp: last_edited_time, direction: descending}
        limit: 100
        cursor: '{{ page_token }}'
      every: '2m'
      items: rows
      next_page: next_cursor
      newest_first: true
      max_pages: 5
      changed: values
    sample: {rows: [{id: b55c9c91, values: {Name: Meeting notes}}]}
    args_fixture: {data_source_id: d9824bdc-8445-4327-be8b-5b47500af6ce}

  NOTION_PAGE_CHANGED:
    name: Page changed
    description: A page that is shared with the integration was added or edited.
    poll:
      tool: NOTION_SEARCH
      arguments: {kind: page, limit: 100, cursor: '{{ page_token }}'}
      items: results
      changed: edited_at
      next_page: next_cursor
      newest_first: true
      max_pages: 5
    sample: {results: [{id: b55c9c91, title: Meeting notes, edited_at: '2026-03-01T09:00:00.000Z'}]}
