tools:
  GOOGLE_SHEETS_SEARCH_SPREADSHEETS:
    name: Search spreadsheets
    description: Find spreadsheets by name, to get their ids. The most recently changed come first.
    api: GET https://www.googleapis.com/drive/v3/files?supportsAllDrives=true&includeItemsFromAllDrives=true&fields=nextPageToken,files(id,name,modifiedTime)&orderBy=modifiedTime%20desc&pageSize=20&pageToken={cursor}
    parameters:
      - {name: name, description: Only those whose name holds this.}
      - {name: cursor, description: The next_cursor of the page before.}
    sends:
      query:
        q: >-
          trashed = false and mimeType = 'application/vnd.google-apps.spreadsheet'{{ name &&
          join('', [' and name contains ', quote(name)]) || '' }}
    mapping:
      spreadsheets: 'files[].{id: id, title: name, modified_at: modifiedTime}'
      next_cursor: nextPageToken
    scopes: ['https://www.googleapis.com/auth/drive.metadata.readonly']
    args_fixture: {}

  GOOGLE_SHEETS_GET_SPREADSHEET:
    name: Get spreadsheet
    description: "Get a spreadsheet's title, and list its tabs with their ids and sizes."
    api: GET /spreadsheets/{spreadsheet_id}?fields=spreadsheetId,spreadsheetUrl,properties.title,sheets.properties
    parameters:
      - {name: spreadsheet_id, required: true, description: "The spreadsheet's id: the part of its URL after /d/."}
    mapping:
      id: spreadsheetId
      title: properties.title
      url: spreadsheetUrl
      tabs: 'sheets[].properties.{id: sheetId, title: title, rows: gridProperties.rowCount, columns: gridProperties.columnCount}'
    scopes: ['https://www.googleapis.com/auth/spreadsheets.readonly']
    args_fixture: {spreadsheet_id: '1BxiMVs0XRA5nFMd'}

  GOOGLE_SHEETS_READ_ROWS:
    name: Read rows
    description: Read the values of cells, as a list of rows.
    keywords: [get data]
    api: GET /spreadsheets/{spreadsheet_id}/values/{range}?valueRenderOption={show}
    parameters:
      - {name: spreadsheet_id, required: true, description: "The spreadsheet's id: the part of its URL after /d/."}
      - {name: range, required: true, description: 'Cells in A1 notation, such as Sheet1!A1:C10, or the name of a tab
          for all of it.'}
      - {name: show, type: string, enum: [FORMATTED_VALUE, UNFORMATTED_VALUE, FORMULA], description: 'Whether to give
          cells as they are shown (the default), as bare values, or as formulas.'}
    mapping: {range: range, rows: 'values || `[]`'}
    important: true
    scopes: ['https://www.googleapis.com/auth/spreadsheets.readonly']
    args_fixture: {spreadsheet_id: '1BxiMVs0XRA5nFMd', range: 'Sheet1!A1:C10'}

  GOOGLE_SHEETS_READ_RANGES:
    name: Read ranges
    description: Read several ranges at once.
    api: GET /spreadsheets/{spreadsheet_id}/values:batchGet
    parameters:
      - {name: spreadsheet_id, required: true, description: "The spreadsheet's id: the part of its URL after /d/."}
      - {name: ranges, type: array, items: {type: string}, required: true, description: Ranges in A1 notation.}
    mapping: {ranges: 'valueRanges[].{range: range, rows: values}'}
    scopes: ['https://www.googleapis.com/auth/spreadsheets.readonly']
    args_fixture: {spreadsheet_id: '1BxiMVs0XRA5nFMd', ranges: ['Sheet1!A1:C10']}

  GOOGLE_SHEETS_APPEND_ROWS:
    name: Append rows
    description: Add rows below the last row of a table.
    keywords: [add a row, insert]
    api: POST /spreadsheets/{spreadsheet_id}/values/{range}:append?insertDataOption=INSERT_ROWS
    parameters:
      - {name: spreadsheet_id, required: true, description: "The spreadsheet's id: the part of its URL after /d/."}
      - {name: range, required: true, description: 'Cells in A1 notation, such as Sheet1!A1:C10, or the name of a tab
          for all of it.'}
      - {name: rows, type: array, items: {type: array, items: {type: [string, number, boolean]}}, required: true, description: 'The
          rows, each a list of cell values.'}
      - {name: input, type: string, enum: [RAW, USER_ENTERED], default: RAW, description: 'RAW stores text as it is. USER_ENTERED
          reads formulas and dates, as if they were typed.'}
    sends: {query: {valueInputOption: '{{ input }}'}, json: {values: '{{ rows }}'}}
    mapping: {range: updates.updatedRange, rows: updates.updatedRows}
    important: true
    scopes: ['https://www.googleapis.com/auth/spreadsheets']
    args_fixture: {spreadsheet_id: '1BxiMVs0XRA5nFMd', range: 'Sheet1!A1:C10', rows: [[Ann, 3]]}

  GOOGLE_SHEETS_UPDATE_CELLS:
    name: Update cells
    description: Write values or formulas into cells, over what is there.
    keywords: [set]
    api: PUT /spreadsheets/{spreadsheet_id}/values/{range}
    parameters:
      - {name: spreadsheet_id, required: true, description: "The spreadsheet's id: the part of its URL after /d/."}
      - {name: range, required: true, description: 'Cells in A1 notation, such as Sheet1!A1:C10, or the name of a tab
          for all of it.'}
      - {name: rows, type: array, items: {type: array, items: {type: [string, number, boolean]}}, required: true, description: 'The
          rows, each a list of cell values.'}
      - {name: input, type: string, enum: [RAW, USER_ENTERED], default: RAW, description: 'RAW stores text as it is. USER_ENTERED
          reads formulas and dates, as if they were typed.'}
    sends: {query: {valueInputOption: '{{ input }}'}, json: {values: '{{ rows }}'}}
    mapping: {range: updatedRange, cells: updatedCells}
    scopes: ['https://www.googleapis.com/auth/spreadsheets']
    args_fixture: {spreadsheet_id: '1BxiMVs0XRA5nFMd', range: 'Sheet1!A1:C10', rows: [[Ann, 3]]}

  GOOGLE_SHEETS_CLEAR_CELLS:
    name: Clear cells
    description: Empty the cells of a range. Their formatting stays.
    api: POST /spreadsheets/{spreadsheet_id}/values/{range}:clear
    parameters:
      - {name: spreadsheet_id, required: true, description: "The spreadsheet's id: the part of its URL after /d/."}
      - {name: range, required: true, description: 'Cells in A1 notation, such as Sheet1!A1:C10, or the name of a tab
          for all of it.'}
    sends: {json: {}}
    mapping: {range: clearedRange}
    destructive: true
    scopes: ['https://www.googleapis.com/auth/spreadsheets']
    args_fixture: {spreadsheet_id: '1BxiMVs0XRA5nFMd', range: 'Sheet1!A1:C10'}

  GOOGLE_SHEETS_CREATE_SPREADSHEET:
    name: Create spreadsheet
    description: Create a new, empty spreadsheet.
    api: POST /spreadsheets
    parameters:
      - {name: title, required: true, description: The title.}
    sends: {json: {properties: {title: '{{ title }}'}}}
    mapping:
      id: spreadsheetId
      title: properties.title
      url: spreadsheetUrl
      tabs: 'sheets[].properties.{id: sheetId, title: title, rows: gridProperties.rowCount, columns: gridProperties.columnCount}'
    scopes: ['https://www.googleapis.com/auth/spreadsheets']
    args_fixture: {title: Budget}

  GOOGLE_SHEETS_ADD_TAB:
    name: Add tab
    description: Add a tab to a spreadsheet.
    keywords: [worksheet]
    api: POST /spreadsheets/{spreadsheet_id}:batchUpdate
    parameters:
      - {name: spreadsheet_id, required: true, description: "The spreadsheet's id: the part of its URL after /d/."}
      - {name: title, required: true, description: The title.}
    sends: {json: {requests: [{addSheet: {properties: {title: '{{ title }}'}}}]}}
    mapping: 'replies[0].addSheet.properties.{id: sheetId, title: title}'
    scopes: ['https://www.googleapis.com/auth/spreadsheets']
    args_fixture: {spreadsheet_id: '1BxiMVs0XRA5nFMd', title: Budget}

  GOOGLE_SHEETS_RENAME_TAB:
    name: Rename tab
    description: Rename a tab.
    keywords: [worksheet]
    api: POST /spreadsheets/{spreadsheet_id}:batchUpdate
    parameters:
      - {name: spreadsheet_id, required: true, description: "The spreadsheet's id: the part of its URL after /d/."}
      - {name: tab_id, type: integer, required: true, description: "The tab's id, from getting the spreadsheet."}
      - {name: title, required: true, description: The title.}
    sends:
      json:
        requests:
          - updateSheetProperties: {properties: {sheetId: '{{ tab_id }}', title: '{{ title }}'}, fields: title}
    mapping: {id: spreadsheetId}
    destructive: true
    scopes: ['https://www.googleapis.com/auth/spreadsheets']
    args_fixture: {spreadsheet_id: '1BxiMVs0XRA5nFMd', tab_id: 0, title: Budget}

  GOOGLE_SHEETS_DELETE_TAB:
    name: Delete tab
    description: Delete a tab with all its cells.
    keywords: [worksheet]
    api: POST /spreadsheets/{spreadsheet_id}:batchUpdate
    parameters:
      - {name: spreadsheet_id, required: true, description: "The spreadsheet's id: the part of its URL after /d/."}
      - {name: tab_id, type: integer, required: true, description: "The tab's id, from getting the spreadsheet."}
    sends: {json: {requests: [{deleteSheet: {sheetId: '{{ tab_id }}'}}]}}
    mapping: {id: spreadsheetId}
    destructive: true
    scopes: ['https://www.googleapis.com/auth/spreadsheets']
    args_fixture: {spreadsheet_id: '1BxiMVs0XRA5nFMd', tab_id: 0}

  GOOGLE_SHEETS_DELETE_ROWS:
    name: Delete rows
    description: Delete rows. Those below them move up.
    api: POST /spreadsheets/{spreadsheet_id}:batchUpdate
    parameters:
      - {name: spreadsheet_id, required: true, description: "The spreadsheet's id: the part of its URL after /d/."}
      - {name: tab_id, type: integer, required: true, description: "The tab's id, from getting the spreadsheet."}
      - {name: first_row, type: integer, minimum: 1, required: true, description: 'The number of the first row to delete, from 1.'}
      - {name: last_row, type: integer, minimum: 1, description: The number of the last row to delete. By default the same.}
    sends:
      json:
        requests:
          - deleteDimension:
              range:
                sheetId: '{{ tab_id }}'
                dimension: ROWS
                startIndex: '{{ sum([first_row, `-1`]) }}'
                endIndex: '{{ last_row || first_row }}'
    mapping: {id: spreadsheetId}
    destructive: true
    scopes: ['https://www.googleapis.com/auth/spreadsheets']
    args_fixture: {spreadsheet_id: '1BxiMVs0XRA5nFMd', tab_id: 0, first_row: 2}

  GOOGLE_SHEETS_REPLACE_TEXT:
    name: Replace text
    description: Find and replace a text in all tabs.
    api: POST /spreadsheets/{spreadsheet_id}:batchUpdate
    parameters:
      - {name: spreadsheet_id, required: true, description: "The spreadsheet's id: the part of its URL after /d/."}
      - {name: find, required: true, description: The text to find.}
      - {name: replacement, required: true, description: The text to put in its place.}
      - {name: match_case, type: boolean, description: Tell capital letters from small ones.}
    sends:
      json:
        requests:
          - findReplace:
              find: '{{ find }}'
              replacement: '{{ replacement }}'
              matchCase: '{{ match_case }}'
              allSheets: true
    mapping: {replaced: 'replies[0].findReplace.occurrencesChanged || `0`'}
    destructive: true
    scopes: ['https://www.googleapis.com/auth/spreadsheets']
    args_fixture: {spreadsheet_id: '1BxiMVs0XRA5nFMd', find: Ann, replacement: Anna}

triggers:
  GOOGLE_SHEETS_ROW_ADDED:
    name: Row added
    description: A row appeared whose values no row had before. An edited row counts too.
    parameters:
      - {name: spreadsheet_id, required: true, description: "The spreadsheet's id: the part of its URL after /d/."}
      - {name: range, required: true, description: 'Cells in A1 notation, such as Sheet1!A1:C10, or the name of a tab
          for all of it.'}
    poll:
      tool: GOOGLE_SHEETS_READ_ROWS
      arguments: {spreadsheet_id: '{{ args.spreadsheet_id }}', range: '{{ args.range }}'}
      items: 'rows[*].{row: @}'
      id: to_string(row)
    mapping: {row: row}
    sample: {rows: [[Ann, '3']]}
    args_fixture: {spreadsheet_id: '1BxiMVs0XRA5nFMd', range: 'Sheet1!A1:C10'}
