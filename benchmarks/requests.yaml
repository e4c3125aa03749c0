# Requests for tool search on real APIs. They are model-labelled: a model wrote each one and named its operations.
# `plain` names the action and the thing. `worded` is how a person might put the need.
# A request maps to the operations that serve it, with `*` for each path parameter.
# Every third request of each list is set aside. Tune only on the others.
gitea:
  plain:
    create an issue: POST /repos/*/*/issues
    list pull requests: GET /repos/*/*/pulls
    merge a pull request: POST /repos/*/*/pulls/*/merge
    delete a branch: DELETE /repos/*/*/branches/*
    add a comment to an issue: POST /repos/*/*/issues/*/comments
    list branches: GET /repos/*/*/branches
    create a repository: POST /user/repos
    get a repository: GET /repos/*/*
    update an issue: PATCH /repos/*/*/issues/*
    list issues in a repository: GET /repos/*/*/issues
    create a release: POST /repos/*/*/releases
    list commits: GET /repos/*/*/commits
    search users: GET /users/search
    remove a collaborator: DELETE /repos/*/*/collaborators/*
    fork a repository: POST /repos/*/*/forks
    get the contents of a file: GET /repos/*/*/contents/*, GET /repos/*/*/raw/*, GET /repos/*/*/contents-ext/*
    list organization members: GET /orgs/*/members
    create a milestone: POST /repos/*/*/milestones
    delete a repository: DELETE /repos/*/*
    show an issue: GET /repos/*/*/issues/*
    list tags: GET /repos/*/*/tags
    open a pull request: POST /repos/*/*/pulls
    add labels to an issue: POST /repos/*/*/issues/*/labels
    get the current user: GET /user
    list labels: GET /repos/*/*/labels
    delete a comment: DELETE /repos/*/*/issues/comments/*
    get a pull request: GET /repos/*/*/pulls/*
    create a branch: POST /repos/*/*/branches
    list releases: GET /repos/*/*/releases
    create an organization: POST /orgs
    search repositories: GET /repos/search
    edit a label: PATCH /repos/*/*/labels/*
    list comments on an issue: GET /repos/*/*/issues/*/comments
    list issues: GET /repos/*/*/issues
    create a file: POST /repos/*/*/contents/*
    list webhooks of a repository: GET /repos/*/*/hooks
    get a user: GET /users/*
    create a team: POST /orgs/*/teams
    list my repos: GET /user/repos
    close an issue: PATCH /repos/*/*/issues/*
    create a wiki page: POST /repos/*/*/wiki/new
    get a commit: GET /repos/*/*/git/commits/*
  worded:
    who is reviewing my change?: GET /repos/*/*/pulls/*/reviews, GET /repos/*/*/pulls/*
    report a bug in the login page: POST /repos/*/*/issues
    close ticket 42: PATCH /repos/*/*/issues/*
    what changed in the project lately?: GET /repos/*/*/commits, GET /repos/*/*/activities/feeds
    give Dana write access to our repo: PUT /repos/*/*/collaborators/*
    which account am I signed in with?: GET /user
    ship version 2.0 with notes: POST /repos/*/*/releases
    what does the README say?: GET /repos/*/*/contents/*, GET /repos/*/*/raw/*, GET /repos/*/*/contents-ext/*
    is there anything unread for me?: GET /notifications, GET /notifications/new
    stop people from pushing straight to main: POST /repos/*/*/branch_protections
    call my server whenever someone pushes: POST /repos/*/*/hooks
    which files does PR 7 touch?: GET /repos/*/*/pulls/*/files
    approve the PR: POST /repos/*/*/pulls/*/reviews, POST /repos/*/*/pulls/*/reviews/*
    I spent two hours on this issue: POST /repos/*/*/issues/*/times
    hand the repo over to another owner: POST /repos/*/*/transfer
    reply on the bug that it is fixed: POST /repos/*/*/issues/*/comments
    did the checks pass on that commit?: GET /repos/*/*/commits/*/status, GET /repos/*/*/commits/*/statuses, GET /repos/*/*/statuses/*
    what is this project written in?: GET /repos/*/*/languages
    who belongs to the backend team?: GET /teams/*/members
    make my own copy of their project: POST /repos/*/*/forks
    which bugs are still open?: GET /repos/*/*/issues, GET /repos/issues/search
    rename the repository: PATCH /repos/*/*
    kick Sam out of the organization: DELETE /orgs/*/members/*
    upload my SSH key: POST /user/keys
    I want to propose my branch for merging: POST /repos/*/*/pulls
    what are people saying on issue 5?: GET /repos/*/*/issues/*/comments
    get rid of the old feature branch: DELETE /repos/*/*/branches/*
    start a brand new project: POST /user/repos, POST /orgs/*/repos
    who can push to this repository?: GET /repos/*/*/collaborators
    what is the newest version we published?: GET /repos/*/*/releases/latest, GET /repos/*/*/releases
    mark this bug as urgent: POST /repos/*/*/issues/*/labels
    which pull requests are waiting?: GET /repos/*/*/pulls
    who liked our project?: GET /repos/*/*/stargazers
    fix a typo in the docs file: PUT /repos/*/*/contents/*
    what is planned for the next release?: GET /repos/*/*/milestones
    bring a project over from another host: POST /repos/migrate
    which groups am I part of?: GET /user/orgs, GET /user/teams
    when is this issue due?: GET /repos/*/*/issues/*
    accept the changes and put them in main: POST /repos/*/*/pulls/*/merge
github:
  plain:
    create an issue: POST /repos/*/*/issues
    list pull requests: GET /repos/*/*/pulls
    get a repository: GET /repos/*/*
    list workflow runs: GET /repos/*/*/actions/runs, GET /repos/*/*/actions/workflows/*/runs
    comment on an issue: POST /repos/*/*/issues/*/comments
    delete a release: DELETE /repos/*/*/releases/*
    search code: GET /search/code
    create a gist: POST /gists
    star a repository: PUT /user/starred/*/*
    list issues in a repository: GET /repos/*/*/issues
    update a pull request: PATCH /repos/*/*/pulls/*
    get a user: GET /users/*
    list my repositories: GET /user/repos
    create a repository: POST /user/repos, POST /orgs/*/repos
    get the latest release: GET /repos/*/*/releases/latest
    cancel a workflow run: POST /repos/*/*/actions/runs/*/cancel
    list the members of a team: GET /orgs/*/teams/*/members
    compare two commits: GET /repos/*/*/compare/*
    merge a pull request: PUT /repos/*/*/pulls/*/merge
    list commits: GET /repos/*/*/commits
    get an issue: GET /repos/*/*/issues/*
    add a collaborator: PUT /repos/*/*/collaborators/*
    list branches: GET /repos/*/*/branches
    create a label: POST /repos/*/*/labels
    delete a repository: DELETE /repos/*/*
    list issues: GET /repos/*/*/issues, GET /issues
    get file contents: GET /repos/*/*/contents/*
    create a webhook: POST /repos/*/*/hooks, POST /orgs/*/hooks
    list organization repositories: GET /orgs/*/repos
    search issues: GET /search/issues
    fork a repository: POST /repos/*/*/forks
    list pull request reviews: GET /repos/*/*/pulls/*/reviews
    remove a label from an issue: DELETE /repos/*/*/issues/*/labels/*
    list notifications: GET /notifications
    create a team: POST /orgs/*/teams
    list workflows: GET /repos/*/*/actions/workflows
  worded:
    why did the CI build fail?: GET /repos/*/*/actions/runs/*/logs, GET /repos/*/*/actions/jobs/*/logs, GET /repos/*/*/actions/runs/*/jobs, GET /repos/*/*/actions/runs/*
    ask Priya to look at my PR: POST /repos/*/*/pulls/*/requested_reviewers
    are any of our dependencies vulnerable?: GET /repos/*/*/dependabot/alerts, GET /orgs/*/dependabot/alerts
    kick off the deploy workflow by hand: POST /repos/*/*/actions/workflows/*/dispatches
    how many API calls do I have left?: GET /rate_limit
    who has contributed the most to this repo?: GET /repos/*/*/contributors, GET /repos/*/*/stats/contributors
    put Lee in charge of issue 12: POST /repos/*/*/issues/*/assignees
    find popular Rust projects: GET /search/repositories
    try the failed jobs again: POST /repos/*/*/actions/runs/*/rerun-failed-jobs
    commit a change to config.yaml: PUT /repos/*/*/contents/*
    stop further discussion on this issue: PUT /repos/*/*/issues/*/lock
    how many people visited the repo last week?: GET /repos/*/*/traffic/views
    land the approved PR: PUT /repos/*/*/pulls/*/merge
    share this snippet with a link: POST /gists
    did anyone leak a token in our code?: GET /repos/*/*/secret-scanning/alerts, GET /orgs/*/secret-scanning/alerts
    bring a new hire into the org: POST /orgs/*/invitations, PUT /orgs/*/memberships/*
    give that comment a thumbs up: POST /repos/*/*/issues/comments/*/reactions, POST /repos/*/*/comments/*/reactions, POST /repos/*/*/pulls/comments/*/reactions
    who follows me?: GET /user/followers
    something is broken and I want to tell the maintainers: POST /repos/*/*/issues
    what is new between v1 and v2?: GET /repos/*/*/compare/*
    make this repository private: PATCH /repos/*/*
    store a deploy password for our workflows: PUT /repos/*/*/actions/secrets/*, PUT /orgs/*/actions/secrets/*, PUT /repos/*/*/environments/*/secrets/*
    where is this function used?: GET /search/code
    grab the build output from the last run: GET /repos/*/*/actions/artifacts/*/*, GET /repos/*/*/actions/runs/*/artifacts
    what licence does this project use?: GET /repos/*/*/license
    clear my inbox: PUT /notifications
    request changes on this pull request: POST /repos/*/*/pulls/*/reviews
    who works at this organization?: GET /orgs/*/members
    stop the build that is running: POST /repos/*/*/actions/runs/*/cancel
    what is on my plate?: GET /issues, GET /user/issues
    start a branch off main: POST /repos/*/*/git/refs
    tell me about the user octocat: GET /users/*
    this issue is solved: PATCH /repos/*/*/issues/*
stripe:
  plain:
    create a customer: POST /v1/customers
    list invoices: GET /v1/invoices
    cancel a subscription: DELETE /v1/subscriptions/*, DELETE /v1/customers/*/subscriptions/*
    update a customer: POST /v1/customers/*
    create a refund: POST /v1/refunds
    get a charge: GET /v1/charges/*
    delete a product: DELETE /v1/products/*
    list payouts: GET /v1/payouts
    create a payment intent: POST /v1/payment_intents
    search customers: GET /v1/customers/search
    get the account balance: GET /v1/balance
    void an invoice: POST /v1/invoices/*/void
    create a checkout session: POST /v1/checkout/sessions
    update a price: POST /v1/prices/*
    list disputes: GET /v1/disputes
    retrieve a subscription: GET /v1/subscriptions/*
    add a coupon: POST /v1/coupons
    list a customer's payment methods: GET /v1/customers/*/payment_methods
    list customers: GET /v1/customers
    create an invoice: POST /v1/invoices
    refund a charge: POST /v1/refunds, POST /v1/charges/*/refund, POST /v1/charges/*/refunds
    delete a customer: DELETE /v1/customers/*
    create a subscription: POST /v1/subscriptions
    list products: GET /v1/products
    confirm a payment intent: POST /v1/payment_intents/*/confirm
    get a customer: GET /v1/customers/*
    update a subscription: POST /v1/subscriptions/*
    list balance transactions: GET /v1/balance_transactions, GET /v1/balance/history
    create a transfer: POST /v1/transfers
    finalize an invoice: POST /v1/invoices/*/finalize
  worded:
    give the buyer their money back: POST /v1/refunds, POST /v1/charges/*/refund, POST /v1/charges/*/refunds
    how much money do we have?: GET /v1/balance
    sign this client up for the monthly plan: POST /v1/subscriptions, POST /v1/customers/*/subscriptions
    which bills are unpaid?: GET /v1/invoices, GET /v1/invoices/search
    offer 20% off for the holidays: POST /v1/coupons, POST /v1/promotion_codes
    send our earnings to the bank: POST /v1/payouts
    do we have any chargebacks?: GET /v1/disputes
    look up the client with this email address: GET /v1/customers/search, GET /v1/customers
    I need a URL where people can pay: POST /v1/payment_links, POST /v1/checkout/sessions
    what will their next bill be?: GET /v1/invoices/upcoming
    they want to stop paying every month: DELETE /v1/subscriptions/*, DELETE /v1/customers/*/subscriptions/*
    email the invoice to the customer: POST /v1/invoices/*/send
    we have a new item to sell: POST /v1/products
    what cards does this customer have on file?: GET /v1/customers/*/payment_methods, GET /v1/customers/*/cards, GET /v1/payment_methods, GET /v1/customers/*/sources
    collect the amount that we authorized earlier: POST /v1/payment_intents/*/capture, POST /v1/charges/*/capture
    notify our server when a payment succeeds: POST /v1/webhook_endpoints
    the customer moved, so fix their address: POST /v1/customers/*
    show yesterday's payments: GET /v1/charges, GET /v1/payment_intents, GET /v1/charges/search, GET /v1/payment_intents/search
    take 30 dollars from this card: POST /v1/charges, POST /v1/payment_intents
    switch the customer to a bigger plan: POST /v1/subscriptions/*, POST /v1/customers/*/subscriptions/*
    when does the money reach our bank?: GET /v1/payouts, GET /v1/payouts/*
    fight a chargeback with proof of delivery: POST /v1/disputes/*, POST /v1/charges/*/dispute
    let customers manage their own billing: POST /v1/billing_portal/sessions
    register a new shopper: POST /v1/customers
    what do we charge for each product?: GET /v1/prices
    this invoice will never be paid: POST /v1/invoices/*/mark_uncollectible
    who is subscribed at the moment?: GET /v1/subscriptions
    remove the saved card: POST /v1/payment_methods/*/detach, DELETE /v1/customers/*/cards/*, DELETE /v1/customers/*/sources/*
    onboard a seller to our marketplace: POST /v1/accounts, POST /v1/account_links
    did that payment go through?: GET /v1/payment_intents/*, GET /v1/charges/*
slack:
  plain:
    send a message to a channel: POST /chat.postMessage
    list channels: GET /conversations.list
    delete a message: POST /chat.delete
    create a channel: POST /conversations.create
    add a reaction: POST /reactions.add
    upload a file: POST /files.upload
    list users: GET /users.list
    search messages: GET /search.messages
    archive a channel: POST /conversations.archive
    get user info: GET /users.info
    invite a user to a channel: POST /conversations.invite
    edit a message: POST /chat.update
    set the channel topic: POST /conversations.setTopic
    create a reminder: POST /reminders.add
    get channel history: GET /conversations.history
    post a message: POST /chat.postMessage
    rename a channel: POST /conversations.rename
    list files: GET /files.list
    pin a message: POST /pins.add
    join a channel: POST /conversations.join
    list channel members: GET /conversations.members
    delete a file: POST /files.delete
    list user groups: GET /usergroups.list
    get channel info: GET /conversations.info
  worded:
    tell the team that the deploy is done: POST /chat.postMessage
    what did people say in general today?: GET /conversations.history
    is Maria online?: GET /users.getPresence
    mute my notifications for an hour: POST /dnd.setSnooze
    who is in this channel?: GET /conversations.members
    post this tomorrow at nine: POST /chat.scheduleMessage
    whose account has this email address?: GET /users.lookupByEmail
    read the rest of that thread: GET /conversations.replies
    throw Bob out of the channel: POST /conversations.kick
    start a DM with Ana: POST /conversations.open
    change my status to on vacation: POST /users.profile.set
    nudge me about the report on Friday: POST /reminders.add
    put a thumbs up on that: POST /reactions.add
    get a link to this message: GET /chat.getPermalink
    I made a typo in what I just posted: POST /chat.update
    where did we talk about the budget?: GET /search.messages
    take back what I just sent: POST /chat.delete
    we need a place to discuss the launch: POST /conversations.create
    get Priya into the design channel: POST /conversations.invite
    we do not use this channel any more: POST /conversations.archive
    share this PDF with the team: POST /files.upload
    what time zone is Ken in?: GET /users.info
    show something that only one person can see: POST /chat.postEphemeral
    who works here?: GET /users.list
discord:
  plain:
    send a message: POST /channels/*/messages
    list guild members: GET /guilds/*/members
    create a role: POST /guilds/*/roles
    delete a channel: DELETE /channels/*
    ban a user: PUT /guilds/*/bans/*
    list the messages in a channel: GET /channels/*/messages
    create a webhook: POST /channels/*/webhooks
    edit a message: PATCH /channels/*/messages/*
    add a role to a member: PUT /guilds/*/members/*/roles/*
    get a guild: GET /guilds/*
    create a channel: POST /guilds/*/channels
    pin a message: PUT /channels/*/pins/*, PUT /channels/*/messages/pins/*
    list emojis: GET /guilds/*/emojis, GET /applications/*/emojis
    create an invite: POST /channels/*/invites
    get the current user: GET /users/@me
    list channels: GET /guilds/*/channels
    delete a message: DELETE /channels/*/messages/*
    list roles: GET /guilds/*/roles
    create a thread: POST /channels/*/threads, POST /channels/*/messages/*/threads
    remove a member from a guild: DELETE /guilds/*/members/*
    add a reaction to a message: PUT /channels/*/messages/*/reactions/*/@me
    list bans: GET /guilds/*/bans
    get a user: GET /users/*
    update a role: PATCH /guilds/*/roles/*
  worded:
    say hello in the lobby: POST /channels/*/messages
    kick that spammer from the server: DELETE /guilds/*/members/*
    make Jo a moderator: PUT /guilds/*/members/*/roles/*
    which servers am I in?: GET /users/@me/guilds
    wipe the last fifty messages: POST /channels/*/messages/bulk-delete
    who changed the server's settings?: GET /guilds/*/audit-logs
    plan a game night for Saturday: POST /guilds/*/scheduled-events
    let the banned user back in: DELETE /guilds/*/bans/*
    message someone privately: POST /users/@me/channels
    change a member's nickname: PATCH /guilds/*/members/*
    I need a link so that friends can join: POST /channels/*/invites
    react to that with a heart: PUT /channels/*/messages/*/reactions/*/@me
    rename the channel: PATCH /channels/*
    who voted for the first option?: GET /channels/*/polls/*/answers/*
    branch this message off into its own discussion: POST /channels/*/messages/*/threads
    what have people been writing in this channel?: GET /channels/*/messages
    keep this troll out for good: PUT /guilds/*/bans/*
    set up a new voice room: POST /guilds/*/channels
    add a slash command to my bot: POST /applications/*/commands, POST /applications/*/guilds/*/commands
    block swear words automatically: POST /guilds/*/auto-moderation/rules
    how many people are on the server?: GET /guilds/*, GET /guilds/*/members, GET /guilds/*/preview
    take away his admin rights: DELETE /guilds/*/members/*/roles/*
    I am done with this server: DELETE /users/@me/guilds/*
    correct what the bot said: PATCH /channels/*/messages/*
box:
  plain:
    upload a file: POST /files/content
    create a folder: POST /folders
    download a file: GET /files/*/content
    list the items in a folder: GET /folders/*/items
    delete a file: DELETE /files/*
    copy a folder: POST /folders/*/copy
    add a comment: POST /comments
    list users: GET /users
    get file information: GET /files/*
    create a task: POST /tasks
    update a group: PUT /groups/*
    list file versions: GET /files/*/versions
    search for files: GET /search
    list webhooks: GET /webhooks
    add a user to a group: POST /group_memberships
    delete a folder: DELETE /folders/*
    rename a file: PUT /files/*
    list groups: GET /groups
    create a user: POST /users
    copy a file: POST /files/*/copy
    list the comments on a file: GET /files/*/comments
    get the current user: GET /users/me
    create a shared link for a file: PUT /files/*
    restore a folder: POST /folders/*
  worded:
    where is the Q3 budget spreadsheet?: GET /search
    let Kim edit this folder: POST /collaborations
    I deleted a document by mistake: POST /files/*
    what is in this directory?: GET /folders/*/items
    send this contract out for signature: POST /sign_requests
    go back to an earlier revision of the file: POST /files/*/versions/current
    who has access to this file?: GET /files/*/collaborations
    move the report to another folder: PUT /files/*
    what is in the recycle bin?: GET /folders/trash/items
    summarize this document for me: POST /ai/ask, POST /ai/text_gen
    set up an account for the new employee: POST /users
    what did I open lately?: GET /recent_items
    save this PDF to my storage: POST /files/content
    show a small preview image of the file: GET /files/*/thumbnail.*
    get several files as one archive: POST /zip_downloads, GET /zip_downloads/*/content
    I need somewhere to keep the invoices: POST /folders
    how big is this file?: GET /files/*
    ask Tom to review this document: POST /tasks, POST /task_assignments
    stop sharing the folder with the contractor: DELETE /collaborations/*
    leave feedback on the draft: POST /comments
    replace the document with a newer one: POST /files/*/content
    keep these records for seven years: POST /retention_policies
    what has been happening in our account?: GET /events
    get the slides onto my laptop: GET /files/*/content
docker:
  plain:
    list containers: GET /containers/json
    start a container: POST /containers/*/start
    remove an image: DELETE /images/*
    get container logs: GET /containers/*/logs
    create a volume: POST /volumes/create
    build an image: POST /build
    delete a network: DELETE /networks/*
    inspect a container: GET /containers/*/json
    list images: GET /images/json
    update a service: POST /services/*/update
    pull an image: POST /images/create
    show volumes: GET /volumes
  worded:
    what is running right now?: GET /containers/json
    why did my container crash?: GET /containers/*/logs, GET /containers/*/json
    how much memory is the database container using?: GET /containers/*/stats
    what is taking up my disk?: GET /system/df
    run a shell command inside the container: POST /containers/*/exec, POST /exec/*/start
    clean up old images that nobody uses: POST /images/prune
    shut down the web container: POST /containers/*/stop
    publish my image to the registry: POST /images/*/push
    is the daemon alive?: GET /_ping, HEAD /_ping
    scale the API to five replicas: POST /services/*/update
    copy a file out of a container: GET /containers/*/archive
    log in to the registry: POST /auth
jira:
  plain:
    create an issue: POST /api/2/issue
    get an issue: GET /api/2/issue/*
    add a comment: POST /api/2/issue/*/comment
    list projects: GET /api/2/project
    assign an issue: PUT /api/2/issue/*/assignee
    search issues: GET /api/2/search, POST /api/2/search
    delete an issue: DELETE /api/2/issue/*
    update an issue: PUT /api/2/issue/*
    add an attachment: POST /api/2/issue/*/attachments
    list the comments of an issue: GET /api/2/issue/*/comment
    create a project: POST /api/2/project
    list priorities: GET /api/2/priority
    transition an issue: POST /api/2/issue/*/transitions
    add a worklog: POST /api/2/issue/*/worklog
    create a version: POST /api/2/version
    get a project: GET /api/2/project/*
    edit a comment: PUT /api/2/issue/*/comment/*
    list issue types: GET /api/2/issuetype
    create a component: POST /api/2/component
    remove a watcher: DELETE /api/2/issue/*/watchers
    link two issues: POST /api/2/issueLink
    list dashboards: GET /api/2/dashboard
    create a user: POST /api/2/user
    list the transitions of an issue: GET /api/2/issue/*/transitions
  worded:
    move the ticket to done: POST /api/2/issue/*/transitions
    which tickets are assigned to me?: GET /api/2/search, POST /api/2/search
    log three hours on this task: POST /api/2/issue/*/worklog
    file a bug about the crash: POST /api/2/issue
    keep me informed about this ticket: POST /api/2/issue/*/watchers
    mark this as a duplicate of that one: POST /api/2/issueLink
    give this ticket to Omar: PUT /api/2/issue/*/assignee
    who am I logged in as?: GET /api/2/myself, GET /auth/1/session
    put this screenshot on the ticket: POST /api/2/issue/*/attachments
    change the summary of the story: PUT /api/2/issue/*
    what have people said about this bug?: GET /api/2/issue/*/comment
    save this query for later: POST /api/2/filter
    upvote the feature request: POST /api/2/issue/*/votes
    what releases does the project have?: GET /api/2/project/*/versions, GET /api/2/project/*/version
    look for a colleague by name: GET /api/2/user/search, GET /api/2/user/picker
    what is the status of PROJ-12?: GET /api/2/issue/*
    find all open bugs from last week: GET /api/2/search, POST /api/2/search
    I have started working on this: POST /api/2/issue/*/transitions
    how much time went into this ticket?: GET /api/2/issue/*/worklog
    who is following this issue?: GET /api/2/issue/*/watchers
    what am I allowed to do here?: GET /api/2/mypermissions
    leave a note for the reporter: POST /api/2/issue/*/comment
    import fifty tasks in one go: POST /api/2/issue/bulk
    put Ana in the developers group: POST /api/2/group/user
xero:
  plain:
    list invoices: GET /Invoices
    create a contact: PUT /Contacts, POST /Contacts
    get an invoice: GET /Invoices/*
    update a purchase order: POST /PurchaseOrders/*
    create a payment: POST /Payments, PUT /Payments
    list bank transactions: GET /BankTransactions
    delete an item: DELETE /Items/*
    get the balance sheet: GET /Reports/BalanceSheet
    create a quote: PUT /Quotes, POST /Quotes
    list tax rates: GET /TaxRates
    email an invoice: POST /Invoices/*/Email
    update a contact: POST /Contacts/*
  worded:
    did we make money last quarter?: GET /Reports/ProfitAndLoss
    bill the client for March: PUT /Invoices, POST /Invoices
    we have a new supplier: PUT /Contacts, POST /Contacts
    how overdue is this customer?: GET /Reports/AgedReceivablesByContact
    the customer paid us today: POST /Payments, PUT /Payments
    move money from checking to savings: PUT /BankTransfers
    what products do we sell?: GET /Items
    I need a printable copy of the invoice: GET /Invoices/*/pdf
    send the prospect an estimate: PUT /Quotes, POST /Quotes
    what is our company's registered name?: GET /Organisation
    order more stock from our vendor: PUT /PurchaseOrders, POST /PurchaseOrders
    get reimbursed for my travel costs: PUT /ExpenseClaims
netlify:
  plain:
    list sites: GET /sites
    create a site: POST /sites
    delete a site: DELETE /sites/*
    list deploys: GET /sites/*/deploys
    cancel a deploy: POST /deploys/*/cancel
    create a DNS record: POST /dns_zones/*/dns_records
    list form submissions: GET /forms/*/submissions
    get a site: GET /sites/*
    list environment variables: GET /accounts/*/env, GET /api/v1/sites/*/env
  worded:
    undo the last release of the website: PUT /sites/*/rollback, POST /sites/*/deploys/*/restore
    who filled in the contact form?: GET /forms/*/submissions, GET /sites/*/submissions
    turn on HTTPS: POST /sites/*/ssl
    visitors still see the old page: POST /purge
    rebuild the website now: POST /sites/*/builds
    point a subdomain at another host: POST /dns_zones/*/dns_records
    who is on my team?: GET /*/members
    is the deploy finished?: GET /deploys/*, GET /sites/*/deploys/*
    which websites do I have?: GET /sites
harbor:
  plain:
    list projects: GET /projects
    delete an artifact: DELETE /projects/*/repositories/*/artifacts/*
    create a robot account: POST /robots
    scan an artifact: POST /projects/*/repositories/*/artifacts/*/scan
    list repositories: GET /projects/*/repositories, GET /repositories
    create a user: POST /users
    add a project member: POST /projects/*/members
    create a tag: POST /projects/*/repositories/*/artifacts/*/tags
    update a quota: PUT /quotas/*
  worded:
    does this image have security holes?: GET /projects/*/repositories/*/artifacts/*/additions/vulnerabilities, POST /projects/*/repositories/*/artifacts/*/scan, GET /security/vul
    is everything up and running?: GET /health, GET /ping
    I forgot my password and want a new one: PUT /users/*/password
    make credentials for the CI pipeline: POST /robots
    who did what last night?: GET /audit-logs, GET /auditlog-exts
    give the project more storage: PUT /quotas/*
    free up disk space: POST /system/gc/schedule
    promote her to administrator: PUT /users/*/sysadmin
    mirror our images to another registry: POST /replication/policies, POST /replication/executions
meilisearch:
  plain:
    create an index: POST /indexes
    add documents: POST /indexes/*/documents, PUT /indexes/*/documents
    delete a document: DELETE /indexes/*/documents/*
    list indexes: GET /indexes
    update synonyms: PUT /indexes/*/settings/synonyms
    search an index: POST /indexes/*/search, GET /indexes/*/search
    list tasks: GET /tasks
    delete an API key: DELETE /keys/*
    get a task: GET /tasks/*
  worded:
    load my products so that they can be found: POST /indexes/*/documents, PUT /indexes/*/documents
    is the indexing done yet?: GET /tasks/*, GET /tasks
    back everything up: POST /dumps, POST /snapshots
    be more forgiving of misspellings: PATCH /indexes/*/settings/typo-tolerance
    how many documents are there?: GET /indexes/*/stats, GET /stats
    empty the index: DELETE /indexes/*/documents
    is the server OK?: GET /health
    let people narrow results by colour: PUT /indexes/*/settings/filterable-attributes
    find items like this one: POST /indexes/*/similar, GET /indexes/*/similar
line:
  plain:
    send a push message: POST /v2/bot/message/push
    get a user's profile: GET /v2/bot/profile/*
    create a rich menu: POST /v2/bot/richmenu
    list followers: GET /v2/bot/followers/ids
    leave a group: POST /v2/bot/group/*/leave
    set the webhook endpoint: PUT /v2/bot/channel/webhook/endpoint
  worded:
    announce the sale to all our friends: POST /v2/bot/message/broadcast
    answer the user who just wrote: POST /v2/bot/message/reply
    how many messages can we still send this month?: GET /v2/bot/message/quota, GET /v2/bot/message/quota/consumption
    fetch the photo that a customer sent: GET /v2/bot/message/*/content
    show that the bot is typing: POST /v2/bot/chat/loading/start
    how big is this group chat?: GET /v2/bot/group/*/members/count
