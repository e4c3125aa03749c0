# A second batch in the form of `requests.yaml`, also model-labelled. It was written when the ranking was finished, and
# nothing was tuned on it. traQ, Conjur, Snowflake and Twilio had no part in the tuning at all. Never tune on these.
traq:
  plain:
    create a channel: POST /channels
    list users: GET /users
    delete a message: DELETE /messages/*
    post a message to a channel: POST /channels/*/messages
    search messages: GET /messages
    edit a message: PUT /messages/*
    get a user: GET /users/*
    list user groups: GET /groups
    create a webhook: POST /webhooks
    pin a message: POST /messages/*/pin
    upload a file: POST /files
    set the channel topic: PUT /channels/*/topic
    delete a bot: DELETE /bots/*
    add a member to a group: POST /groups/*/members
    list stamps: GET /stamps
  worded:
    who is around right now?: GET /activity/onlines
    write to Aki privately: POST /users/*/messages
    what have I not read yet?: GET /users/me/unread
    I want a new profile picture: PUT /users/me/icon
    which devices am I logged in on?: GET /users/me/sessions
    what was said in this channel today?: GET /channels/*/messages
    switch the bot off for now: POST /bots/*/actions/inactivate
    who gets notified in this channel?: GET /channels/*/subscribers
    take Ren out of the design group: DELETE /groups/*/members/*
    save this channel to my favourites: POST /users/me/stars
conjur:
  plain:
    get a secret: GET /secrets/*/*/*
    create a secret: POST /secrets/*/*/*
    load a policy: POST /policies/*/policy/*, PUT /policies/*/policy/*
    rotate an API key: PUT /authn/*/api_key
    list resources: GET /resources, GET /resources/*, GET /resources/*/*
    show a role: GET /roles/*/*/*
    create a host: POST /host_factories/hosts
    list authenticators: GET /authenticators
  worded:
    what is the database password?: GET /secrets/*/*/*
    my key leaked and I need a different one: PUT /authn/*/api_key
    which identity is this token for?: GET /whoami
    is the vault working?: GET /health
    put Mia in the operators group: POST /roles/*/*/*
    fetch several credentials in one go: GET /secrets
snowflake:
  plain:
    list tables: GET /api/v2/databases/*/schemas/*/tables
    create a table: POST /api/v2/databases/*/schemas/*/tables
    drop a table: DELETE /api/v2/databases/*/schemas/*/tables/*
    describe a table: GET /api/v2/databases/*/schemas/*/tables/*
    clone a table: POST /api/v2/databases/*/schemas/*/tables/*:clone
  worded:
    I removed the orders table by accident: POST /api/v2/databases/*/schemas/*/tables/*:undrop
    which columns does it have?: GET /api/v2/databases/*/schemas/*/tables/*
    save this query's result as a table: POST /api/v2/databases/*/schemas/*/tables:as-select
twilio:
  plain:
    list users: GET /Organizations/*/scim/Users
    create a role assignment: POST /Organizations/*/RoleAssignments
    delete a user: DELETE /Organizations/*/scim/Users/*
    get an account: GET /Organizations/*/Accounts/*
  worded:
    we hired a new engineer: POST /Organizations/*/scim/Users
    who has which rights?: GET /Organizations/*/RoleAssignments
gitea:
  plain:
    delete a release: DELETE /repos/*/*/releases/*
    list milestones: GET /repos/*/*/milestones
    create a tag: POST /repos/*/*/tags
    update a pull request: PATCH /repos/*/*/pulls/*
    list forks: GET /repos/*/*/forks
    delete an organization: DELETE /orgs/*
    get a branch: GET /repos/*/*/branches/*
    follow a user: PUT /user/following/*
    list the teams of an organization: GET /orgs/*/teams
    update a file: PUT /repos/*/*/contents/*
  worded:
    I no longer want updates from this repo: DELETE /repos/*/*/subscription
    this issue has to wait for issue 9: POST /repos/*/*/issues/*/dependencies, POST /repos/*/*/issues/*/blocks
    keep this issue at the top of the list: POST /repos/*/*/issues/*/pin
    has the pull request gone in yet?: GET /repos/*/*/pulls/*/merge, GET /repos/*/*/pulls/*
    give me the source as a zip: GET /repos/*/*/archive/*
    the fix has to be in by Friday: POST /repos/*/*/issues/*/deadline, PATCH /repos/*/*/issues/*
    thumbs up on that comment: POST /repos/*/*/issues/comments/*/reactions
    let Noor join the QA team: PUT /teams/*/members/*
github:
  plain:
    list releases: GET /repos/*/*/releases
    get an issue: GET /repos/*/*/issues/*
    delete a gist: DELETE /gists/*
    create a milestone: POST /repos/*/*/milestones
    list deployments: GET /repos/*/*/deployments
    update a comment on an issue: PATCH /repos/*/*/issues/comments/*
    list the files of a pull request: GET /repos/*/*/pulls/*/files
    remove a label from an issue: DELETE /repos/*/*/issues/*/labels/*
    list followers: GET /user/followers, GET /users/*/followers
    get an organization: GET /orgs/*
    create a deploy key: POST /repos/*/*/keys
    list tags: GET /repos/*/*/tags
  worded:
    the feature branch is behind, bring the PR up to date: PUT /repos/*/*/pulls/*/update-branch
    draft the changelog for the next version: POST /repos/*/*/releases/generate-notes
    what licence is this project under?: GET /repos/*/*/license
    which jobs broke in the last run?: GET /repos/*/*/actions/runs/*/jobs, GET /repos/*/*/actions/runs/*/attempts/*/jobs
    who copied our repository?: GET /repos/*/*/forks
    invite Sara to our company: POST /orgs/*/invitations, PUT /orgs/*/memberships/*
    find popular Rust projects about parsing: GET /search/repositories
    call the master branch main from now on: POST /repos/*/*/branches/*/rename
    did anyone push a password by mistake?: GET /repos/*/*/secret-scanning/alerts, GET /orgs/*/secret-scanning/alerts
    what is everything that happened on this issue?: GET /repos/*/*/issues/*/timeline, GET /repos/*/*/issues/*/events
stripe:
  plain:
    list products: GET /v1/products
    create a price: POST /v1/prices
    get a refund: GET /v1/refunds/*
    delete a customer: DELETE /v1/customers/*
    finalize an invoice: POST /v1/invoices/*/finalize
    list subscriptions: GET /v1/subscriptions
    create a tax rate: POST /v1/tax_rates
    confirm a payment intent: POST /v1/payment_intents/*/confirm
    update a coupon: POST /v1/coupons/*
  worded:
    restart her paused membership: POST /v1/subscriptions/*/resume
    which cards does this customer have saved?: GET /v1/customers/*/payment_methods, GET /v1/payment_methods, GET /v1/customers/*/cards, GET /v1/customers/*/sources
    add a setup fee to their next bill: POST /v1/invoiceitems
    give up on this chargeback: POST /v1/disputes/*/close
    when does the money reach our bank?: GET /v1/payouts, GET /v1/payouts/*
    make a code that shoppers can type in for 10% off: POST /v1/promotion_codes, POST /v1/coupons
    the client said yes to our offer: POST /v1/quotes/*/accept
    notify our backend when a payment succeeds: POST /v1/webhook_endpoints
slack:
  plain:
    add a reaction: POST /reactions.add
    list reminders: GET /reminders.list
    delete a file: POST /files.delete
    join a channel: POST /conversations.join
    list user groups: GET /usergroups.list
    schedule a message: POST /chat.scheduleMessage
    list the members of a channel: GET /conversations.members
  worded:
    don't let anything interrupt me for an hour: POST /dnd.setSnooze
    is Omar at his desk?: GET /users.getPresence
    that announcement for tomorrow should not go out: POST /chat.deleteScheduledMessage
    we need the old project channel again: POST /conversations.unarchive
    what has been pinned in here?: GET /pins.list
    has anybody talked about the outage?: GET /search.messages
discord:
  plain:
    list roles: GET /guilds/*/roles
    delete a channel: DELETE /channels/*
    create a webhook: POST /channels/*/webhooks
    get a user: GET /users/*
    update a guild: PATCH /guilds/*
    list emojis: GET /guilds/*/emojis, GET /applications/*/emojis
  worded:
    we forgave him, he can come back: DELETE /guilds/*/bans/*
    who deleted that channel?: GET /guilds/*/audit-logs
    automatically hide messages with slurs: POST /guilds/*/auto-moderation/rules
    remove people who have been inactive for a month: POST /guilds/*/prune
    who reacted to the announcement?: GET /channels/*/messages/*/reactions/*
box:
  plain:
    copy a folder: POST /folders/*/copy
    delete a comment: DELETE /comments/*
    list webhooks: GET /webhooks
    create a user: POST /users
    update a task: PUT /tasks/*
    list groups: GET /groups
  worded:
    what is in the bin?: GET /folders/trash/items
    go back to Tuesday's draft of the contract: POST /files/*/versions/current
    the customer has to sign this agreement: POST /sign_requests
    give me all these files as one download: POST /zip_downloads
    the agency should not see this folder any longer: DELETE /collaborations/*
docker:
  plain:
    restart a container: POST /containers/*/restart
    delete an image: DELETE /images/*
    list volumes: GET /volumes
    create a network: POST /networks/create
    list services: GET /services
  worded:
    which files were changed inside the container?: GET /containers/*/changes
    is there an official image for Redis?: GET /images/search
    give the container more memory: POST /containers/*/update
    block until the job has exited: POST /containers/*/wait
    which machines are in the cluster?: GET /nodes
xero:
  plain:
    list accounts: GET /Accounts
    get a quote: GET /Quotes/*
    create an item: PUT /Items, POST /Items
    list credit notes: GET /CreditNotes
    update an invoice: POST /Invoices/*
  worded:
    what do we own and what do we owe?: GET /Reports/BalanceSheet
    send the bill to the customer again: POST /Invoices/*/Email
    which bills go out every month by themselves?: GET /RepeatingInvoices
    we want to start trading in yen: PUT /Currencies
harbor:
  plain:
    list registries: GET /registries
    delete a project: DELETE /projects/*
    create a label: POST /labels
    get the current user: GET /users/current
  worded:
    can we reach the other registry?: POST /registries/ping
    keep only the ten newest images: POST /retentions
    nobody may overwrite release tags: POST /projects/*/immutabletagrules
    who works on this project?: GET /projects/*/members
netlify:
  plain:
    list DNS zones: GET /dns_zones
    delete a form submission: DELETE /submissions/*
    create a build hook: POST /sites/*/build_hooks
    update a site: PATCH /sites/*
  worded:
    take the website offline for a while: PUT /sites/*/disable
    run an A/B test between two branches: POST /sites/*/traffic_splits
    inject the analytics script into every page: POST /sites/*/snippets
    store the API token for the build: POST /accounts/*/env
