tools:
  GOOGLE_DRIVE_LIST_FILES:
    name: List files
    description: List the files in a folder, or those with a name or type. The most recently changed come first.
    keywords: [recent]
    api: GET /drive/v3/files?supportsAllDrives=true&includeItemsFromAllDrives=true&fields=nextPageToken,files(id,name,mimeType,modifiedTime,parents,webViewLink)&orderBy=modifiedTime%20desc&pageSize={limit}&pageToken={cursor}
    parameters:
      - {name: name, description: Only files whose name holds this.}
      - {name: folder_id, description: Only files directly in this folder. The top folder is root.}
      - {name: mime_type, description: 'Only files of this type, such as application/vnd.google-apps.spreadsheet.'}
      - {name: limit, type: integer, minimum: 1, maximum: 100, default: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    sends:
      query:
        q: >-
          trashed = false{{ name && join('', [' and name contains ', quote(name)]) }}{{ folder_id && join('', [' and
          ', quote(folder_id), ' in parents']) }}{{ mime_type && join('', [' and mimeType = ', quote(mime_type)]) ||
          '' }}
    mapping:
      files: 'files[].{id: id, name: name, mime_type: mimeType, modified_at: modifiedTime, folder_id: parents[0], url:
        webViewLink}'
      next_cursor: nextPageToken
    important: true
    scopes: ['https://www.googleapis.com/auth/drive.readonly']
    args_fixture: {}

  GOOGLE_DRIVE_SEARCH_FILES:
    name: Search files
    description: Search for files and documents by words in their name or content.
    keywords: [find]
    api: GET /drive/v3/files?supportsAllDrives=true&includeItemsFromAllDrives=true&fields=nextPageToken,files(id,name,mimeType,modifiedTime,parents,webViewLink)&pageSize={limit}&pageToken={cursor}
    parameters:
      - {name: text, required: true, description: Words in the file's name or content.}
      - {name: limit, type: integer, minimum: 1, maximum: 100, default: 20, description: How many to return on a page.}
      - {name: cursor, description: The next_cursor of the page before.}
    sends: {query: {q: 'trashed = false and fullText contains {{ quote(text) }}'}}
    mapping:
      files: 'files[].{id: id, name: name, mime_type: mimeType, modified_at: modifiedTime, folder_id: parents[0], url:
        webViewLink}'
      next_cursor: nextPageToken
    important: true
    scopes: ['https://www.googleapis.com/auth/drive.readonly']
    args_fixture: {text: budget}

  GOOGLE_DRIVE_GET_FILE_DETAILS:
    name: Get file details
    description: "Get a file's type, size, owner and link."
    keywords: [metadata]
    api: GET /drive/v3/files/{file_id}?supportsAllDrives=true&fields=id,name,mimeType,modifiedTime,parents,webViewLink,size,owners,shared
    parameters:
      - {name: file_id, required: true, description: The id of the file or folder.}
    mapping:
      id: id
      name: name
      mime_type: mimeType
      modified_at: modifiedTime
      folder_id: parents[0]
      url: webViewLink
      size: size
      owners: owners[].emailAddress
      shared: shared
    scopes: ['https://www.googleapis.com/auth/drive.readonly']
    args_fixture: {file_id: '1AbCdEfGhIjKlMnOp'}

  GOOGLE_DRIVE_READ_DOCUMENT:
    name: Read document
    description: Read the text of a Google Doc, Sheet or Slides file, or export it as a PDF.
    api: GET /drive/v3/files/{file_id}/export?mimeType={format}
    parameters:
      - {name: file_id, required: true, description: The id of the file or folder.}
      - {name: format, type: string, enum: [text/markdown, text/plain, text/csv, application/pdf], value: text/markdown,
        description: 'Use text/markdown for a Doc, text/csv for the first tab of a Sheet, and text/plain for Slides.'}
    scopes: ['https://www.googleapis.com/auth/drive.readonly']
    args_fixture: {file_id: '1AbCdEfGhIjKlMnOp'}

  GOOGLE_DRIVE_DOWNLOAD_FILE:
    name: Download file
    description: Download a file that is not a Google document, such as a text file, an image or a PDF.
    api: GET /drive/v3/files/{file_id}?alt=media&supportsAllDrives=true
    parameters:
      - {name: file_id, required: true, description: The id of the file or folder.}
    scopes: ['https://www.googleapis.com/auth/drive.readonly']
    args_fixture: {file_id: '1AbCdEfGhIjKlMnOp'}

  GOOGLE_DRIVE_CREATE_FILE:
    name: Create file
    description: Create an empty Google Doc, Sheet or text file. Then write its content.
    keywords: [new document]
    api: POST /drive/v3/files?supportsAllDrives=true&fields=id,name,mimeType,modifiedTime,parents,webViewLink
    parameters:
      - {name: name, required: true, description: The name.}
      - {name: mime_type, default: application/vnd.google-apps.document, description: 'Its type: a Google Doc by default,
          application/vnd.google-apps.spreadsheet for a Sheet, or text/plain.'}
      - {name: folder_id, description: The id of the folder to put it in.}
    sends: {json: {parents: ['{{ folder_id }}'], mimeType: '{{ mime_type }}'}}
    mapping:
      id: id
      name: name
      mime_type: mimeType
      modified_at: modifiedTime
      folder_id: parents[0]
      url: webViewLink
    scopes: ['https://www.googleapis.com/auth/drive']
    args_fixture: {name: Notes}

  GOOGLE_DRIVE_WRITE_FILE:
    name: Write file
    description: Replace the content of a text file or a Google Doc with plain text.
    keywords: [upload]
    api: PATCH /upload/drive/v3/files/{file_id}?supportsAllDrives=true&fields=id,name,mimeType,modifiedTime,parents,webViewLink&uploadType=media
    parameters:
      - {name: file_id, required: true, description: The id of the file or folder.}
      - {name: content, required: true, description: The whole new text.}
    sends: {text: '{{ content }}'}
    mapping:
      id: id
      name: name
      mime_type: mimeType
      modified_at: modifiedTime
      folder_id: parents[0]
      url: webViewLink
    scopes: ['https://www.googleapis.com/auth/drive']
    args_fixture: {file_id: '1AbCdEfGhIjKlMnOp', content: Hello}

  GOOGLE_DRIVE_CREATE_FOLDER:
    name: Create folder
    description: Create a folder.
    api: POST /drive/v3/files?supportsAllDrives=true&fields=id,name,mimeType,modifiedTime,parents,webViewLink
    parameters:
      - {name: name, required: true, description: The name.}
      - {name: folder_id, description: The id of the folder to put it in.}
    sends:
      json: {parents: ['{{ folder_id }}'], mimeType: application/vnd.google-apps.folder}
    mapping:
      id: id
      name: name
      mime_type: mimeType
      modified_at: modifiedTime
      folder_id: parents[0]
      url: webViewLink
    scopes: ['https://www.googleapis.com/auth/drive']
    args_fixture: {name: Notes}

  GOOGLE_DRIVE_COPY_FILE:
    name: Copy file
    description: Make a copy of a file.
    keywords: [duplicate]
    api: POST /drive/v3/files/{file_id}/copy?supportsAllDrives=true&fields=id,name,mimeType,modifiedTime,parents,webViewLink
    parameters:
      - {name: file_id, required: true, description: The id of the file or folder.}
      - {name: name, description: The name.}
      - {name: folder_id, description: The id of the folder to put it in.}
    sends: {json: {parents: ['{{ folder_id }}']}}
    mapping:
      id: id
      name: name
      mime_type: mimeType
      modified_at: modifiedTime
      folder_id: parents[0]
      url: webViewLink
    scopes: ['https://www.googleapis.com/auth/drive']
    args_fixture: {file_id: '1AbCdEfGhIjKlMnOp', name: Notes}

  GOOGLE_DRIVE_RENAME_FILE:
    name: Rename file
    description: Rename a file or a folder.
    api: PATCH /drive/v3/files/{file_id}?supportsAllDrives=true&fields=id,name,mimeType,modifiedTime,parents,webViewLink
    parameters:
      - {name: file_id, required: true, description: The id of the file or folder.}
      - {name: name, required: true, description: The name.}
    mapping:
      id: id
      name: name
      mime_type: mimeType
      modified_at: modifiedTime
      folder_id: parents[0]
      url: webViewLink
    scopes: ['https://www.googleapis.com/auth/drive']
    args_fixture: {file_id: '1AbCdEfGhIjKlMnOp', name: Notes}

  GOOGLE_DRIVE_MOVE_FILE:
    name: Move file
    description: Move a file to another folder.
    api: PATCH /drive/v3/files/{file_id}?supportsAllDrives=true&fields=id,name,mimeType,modifiedTime,parents,webViewLink
    parameters:
      - {name: file_id, required: true, description: The id of the file or folder.}
      - {name: to_folder_id, required: true, description: The id of the folder to move it to.}
      - {name: from_folder_id, required: true, description: The id of the folder that it is in now.}
    sends:
      query: {addParents: '{{ to_folder_id }}', removeParents: '{{ from_folder_id }}'}
      json: {}
    mapping:
      id: id
      name: name
      mime_type: mimeType
      modified_at: modifiedTime
      folder_id: parents[0]
      url: webViewLink
    scopes: ['https://www.googleapis.com/auth/drive']
    args_fixture:
      file_id: '1AbCdEfGhIjKlMnOp'
      to_folder_id: '1FolderNew'
      from_folder_id: '1FolderOld'

  GOOGLE_DRIVE_TRASH_FILE:
    name: Trash file
    description: Delete a file or a folder, by moving it to the trash.
    keywords: [delete]
    api: PATCH /drive/v3/files/{file_id}?supportsAllDrives=true&fields=id,trashed
    parameters:
      - {name: file_id, required: true, description: The id of the file or folder.}
    sends: {json: {trashed: true}}
    mapping: {id: id, trashed: trashed}
    scopes: ['https://www.googleapis.com/auth/drive']
    args_fixture: {file_id: '1AbCdEfGhIjKlMnOp'}

  GOOGLE_DRIVE_SHARE_FILE:
    name: Share file
    description: Share a file or a folder with a person, who gets a mail about it.
    keywords: [give access]
    api: POST /drive/v3/files/{file_id}/permissions?supportsAllDrives=true
    parameters:
      - {name: file_id, required: true, description: The id of the file or folder.}
      - {name: email, required: true, description: The person's email address.}
      - {name: role, type: string, enum: [reader, commenter, writer], default: reader, description: What they may do.}
    sends: {json: {type: user, emailAddress: '{{ email }}'}}
    mapping: {permission_id: id, role: role}
    scopes: ['https://www.googleapis.com/auth/drive']
    args_fixture: {file_id: '1AbCdEfGhIjKlMnOp', email: ann@example.com}

  GOOGLE_DRIVE_LIST_PERMISSIONS:
    name: List permissions
    description: List who has access to a file.
    api: GET /drive/v3/files/{file_id}/permissions?supportsAllDrives=true&fields=nextPageToken,permissions(id,type,role,emailAddress,domain)&pageToken={cursor}
    parameters:
      - {name: file_id, required: true, description: The id of the file or folder.}
      - {name: cursor, description: The next_cursor of the page before.}
    mapping:
      permissions: 'permissions[].{id: id, type: type, role: role, email: emailAddress, domain: domain}'
      next_cursor: nextPageToken
    scopes: ['https://www.googleapis.com/auth/drive.readonly']
    args_fixture: {file_id: '1AbCdEfGhIjKlMnOp'}

  GOOGLE_DRIVE_REMOVE_PERMISSION:
    name: Remove permission
    description: Take away someone's access to a file.
    keywords: [unshare, revoke]
    api: DELETE /drive/v3/files/{file_id}/permissions/{permission_id}?supportsAllDrives=true
    parameters:
      - {name: file_id, required: true, description: The id of the file or folder.}
      - {name: permission_id, required: true, description: "The permission's id, from listing them."}
    scopes: ['https://www.googleapis.com/auth/drive']
    args_fixture: {file_id: '1AbCdEfGhIjKlMnOp', permission_id: '0123456789'}

triggers:
  GOOGLE_DRIVE_FILE_CHANGED:
    name: File changed
    description: A file was added or changed.
    parameters:
      - {name: folder_id, description: Only files directly in this folder. The top folder is root.}
    poll:
      tool: GOOGLE_DRIVE_LIST_FILES
      arguments: {folder_id: '{{ args.folder_id }}', limit: 100, cursor: '{{ page_token }}'}
      items: files
      changed: modified_at
      next_page: next_cursor
      newest_first: true
      max_pages: 5
    sample:
      files:
        - {id: '1AbCdEfGhIjKlMnOp', name: Notes, modified_at: '2026-03-01T09:00:00Z'}
