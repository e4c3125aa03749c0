# Requests for tool search on real APIs. They are model-labelled: a model wrote each one and named its operations.
# `plain` names the action and the thing. `worded` is how a person might put the need.
# A request maps to the operations that serve it, with `*` for each path parameter.
# The ranking and the vocabulary were tuned on these, so they show a regression but not how good search is.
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
    delete a release: DELETE /repos/*/*/releases/*, DELETE /repos/*/*/releases/tags/*
    list milestones: GET /repos/*/*/milestones
    create a tag: POST /repos/*/*/tags
    update a pull request: PATCH /repos/*/*/pulls/*
    list forks: GET /repos/*/*/forks
    delete an organization: DELETE /orgs/*
    get a branch: GET /repos/*/*/branches/*
    follow a user: PUT /user/following/*
    list the teams of an organization: GET /orgs/*/teams
    update a file: PUT /repos/*/*/contents/*
    list the branches of a repository: GET /repos/*/*/branches
    edit a wiki page: PATCH /repos/*/*/wiki/page/*
    add a member to a team: PUT /teams/*/members/*
    show my notifications: GET /notifications
    remove a label from an issue: DELETE /repos/*/*/issues/*/labels/*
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
    I no longer want updates from this repo: DELETE /repos/*/*/subscription
    this issue has to wait for issue 9: POST /repos/*/*/issues/*/dependencies, POST /repos/*/*/issues/*/blocks
    keep this issue at the top of the list: POST /repos/*/*/issues/*/pin
    has the pull request gone in yet?: GET /repos/*/*/pulls/*/merge, GET /repos/*/*/pulls/*
    give me the source as a zip: GET /repos/*/*/archive/*
    the fix has to be in by Friday: POST /repos/*/*/issues/*/deadline, PATCH /repos/*/*/issues/*
    thumbs up on that comment: POST /repos/*/*/issues/comments/*/reactions
    let Noor join the QA team: PUT /teams/*/members/*
    the login page crashes on Safari, file a bug for it: POST /repos/*/*/issues
    PR 42 has two approvals, go ahead and land it: POST /repos/*/*/pulls/*/merge
    can you ask Priya to look over my PR?: POST /repos/*/*/pulls/*/requested_reviewers
    people keep pushing straight to main and I want that to stop: POST /repos/*/*/branch_protections, PATCH /repos/*/*/branch_protections/*
    I spent two hours on issue 17 today, put that down: POST /repos/*/*/issues/*/times
    which files does this pull request touch?: GET /repos/*/*/pulls/*/files, GET /repos/*/*/pulls/*.*
    got a new laptop and need to push over SSH from it: POST /user/keys
    our contractor finished last week and shouldn't have access to the repo any more: DELETE /repos/*/*/collaborators/*
    bring our old project over from GitLab with its history: POST /repos/migrate
    what's the newest stable version we've shipped?: GET /repos/*/*/releases/latest
    this thread is getting nasty, don't let anyone else reply: PUT /repos/*/*/issues/*/lock
    why did the CI job fail? show me the output: GET /repos/*/*/actions/jobs/*/logs
    make this repo private: PATCH /repos/*/*
    what changed between v1.2 and v1.3?: GET /repos/*/*/compare/*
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
    list releases: GET /repos/*/*/releases
    delete a gist: DELETE /gists/*
    create a milestone: POST /repos/*/*/milestones
    list deployments: GET /repos/*/*/deployments
    update a comment on an issue: PATCH /repos/*/*/issues/comments/*
    list the files of a pull request: GET /repos/*/*/pulls/*/files
    list followers: GET /user/followers, GET /users/*/followers
    get an organization: GET /orgs/*
    create a deploy key: POST /repos/*/*/keys
    list tags: GET /repos/*/*/tags
    list the releases of a repository: GET /repos/*/*/releases
    rename a branch: POST /repos/*/*/branches/*/rename
    list the members of an organization: GET /orgs/*/members
    delete a deploy key: DELETE /repos/*/*/keys/*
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
    the tests flaked again, give the failed ones another go: POST /repos/*/*/actions/runs/*/rerun-failed-jobs
    what's on my plate across all our repos?: GET /issues, GET /search/issues
    my branch is ready, propose it for main: POST /repos/*/*/pulls
    looks good to me, approve it: POST /repos/*/*/pulls/*/reviews
    where in our codebase do we call parseConfig?: GET /search/code
    give issue 310 to Marta: POST /repos/*/*/issues/*/assignees, PATCH /repos/*/*/issues/*
    my fork is 50 commits behind the original: POST /repos/*/*/merge-upstream
    the pipeline needs our npm token, store it somewhere safe: PUT /repos/*/*/actions/secrets/*, PUT /orgs/*/actions/secrets/*, PUT /repos/*/*/environments/*/secrets/*
    how many people visited the repo this week?: GET /repos/*/*/traffic/views
    we have a new hire starting Monday, get her into the org: POST /orgs/*/invitations, PUT /orgs/*/memberships/*
    is CI green on the latest commit?: GET /repos/*/*/commits/*/check-runs, GET /repos/*/*/commits/*/status, GET /repos/*/*/commits/*/check-suites, GET /repos/*/*/actions/runs
    that bug is back, reopen 88: PATCH /repos/*/*/issues/*
    show me what's in package.json on main: GET /repos/*/*/contents/*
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
    create a price: POST /v1/prices
    get a refund: GET /v1/refunds/*
    list subscriptions: GET /v1/subscriptions
    create a tax rate: POST /v1/tax_rates
    update a coupon: POST /v1/coupons/*
    create a coupon: POST /v1/coupons
    update a product: POST /v1/products/*
    get a subscription: GET /v1/subscriptions/*, GET /v1/customers/*/subscriptions/*
    add a tax rate: POST /v1/tax_rates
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
    restart her paused membership: POST /v1/subscriptions/*/resume
    which cards does this customer have saved?: GET /v1/customers/*/payment_methods, GET /v1/payment_methods, GET /v1/customers/*/cards, GET /v1/customers/*/sources
    add a setup fee to their next bill: POST /v1/invoiceitems
    give up on this chargeback: POST /v1/disputes/*/close
    make a code that shoppers can type in for 10% off: POST /v1/promotion_codes, POST /v1/coupons
    the client said yes to our offer: POST /v1/quotes/*/accept
    notify our backend when a payment succeeds: POST /v1/webhook_endpoints
    we billed her twice by accident, give one of them back: POST /v1/refunds, POST /v1/charges/*/refund, POST /v1/charges/*/refunds
    how much money do we have available right now?: GET /v1/balance
    he's leaving us, stop billing him every month: DELETE /v1/subscriptions/*, DELETE /v1/customers/*/subscriptions/*
    any new chargebacks this week?: GET /v1/disputes
    I need a URL I can put in the newsletter so people can buy the ebook: POST /v1/payment_links
    what will Acme's next bill come to?: GET /v1/invoices/upcoming
    move $5,000 to our bank account: POST /v1/payouts
    which cards do we have on file for this customer?: GET /v1/customers/*/payment_methods, GET /v1/customers/*/cards, GET /v1/customers/*/sources
    upgrade them from Basic to Pro: POST /v1/subscriptions/*, POST /v1/subscription_items/*, POST /v1/customers/*/subscriptions/*
    the order has shipped, so take the money we put on hold: POST /v1/payment_intents/*/capture, POST /v1/charges/*/capture
    they went bankrupt and will never pay this invoice, write it off: POST /v1/invoices/*/mark_uncollectible
    do we have anyone with the email dana@example.com?: GET /v1/customers/search, GET /v1/customers
    I want to fight this dispute, here's the proof of delivery: POST /v1/disputes/*, POST /v1/charges/*/dispute
    who still hasn't paid their invoices?: GET /v1/invoices, GET /v1/invoices/search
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
    archive a channel: POST /conversations.archive, POST /admin.conversations.archive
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
    list reminders: GET /reminders.list
    schedule a message: POST /chat.scheduleMessage
    list the members of a channel: GET /conversations.members
    list my reminders: GET /reminders.list
    create a user group: POST /usergroups.create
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
    don't let anything interrupt me for an hour: POST /dnd.setSnooze
    is Omar at his desk?: GET /users.getPresence
    that announcement for tomorrow should not go out: POST /chat.deleteScheduledMessage
    we need the old project channel again: POST /conversations.unarchive
    what has been pinned in here?: GET /pins.list
    has anybody talked about the outage?: GET /search.messages
    let everyone in general know the deploy is finished: POST /chat.postMessage
    what did I miss in the design channel this morning?: GET /conversations.history
    I need an hour without pings: POST /dnd.setSnooze
    is Tom online right now?: GET /users.getPresence
    oops, there's a typo in what I just posted: POST /chat.update
    send this tomorrow at 9 instead of now: POST /chat.scheduleMessage
    give that a thumbs up: POST /reactions.add
    Lena should be in the incident channel too: POST /conversations.invite, POST /admin.conversations.invite
    don't let me forget to call the dentist at 3: POST /reminders.add
    whose account is sam@example.com?: GET /users.lookupByEmail
    did anyone answer my question in that thread?: GET /conversations.replies
    this channel is too noisy, get me out of it: POST /conversations.leave
    his phone was stolen, sign him out everywhere: POST /admin.users.session.reset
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
    update a guild: PATCH /guilds/*
    list the channels in a server: GET /guilds/*/channels
    unban a user: DELETE /guilds/*/bans/*
    add a custom emoji: POST /guilds/*/emojis, POST /applications/*/emojis
    list scheduled events: GET /guilds/*/scheduled-events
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
    we forgave him, he can come back: DELETE /guilds/*/bans/*
    who deleted that channel?: GET /guilds/*/audit-logs
    automatically hide messages with slurs: POST /guilds/*/auto-moderation/rules
    remove people who have been inactive for a month: POST /guilds/*/prune
    who reacted to the announcement?: GET /channels/*/messages/*/reactions/*
    this guy keeps posting scam links, get rid of him for good: PUT /guilds/*/bans/*
    make Alex a moderator: PUT /guilds/*/members/*/roles/*
    I need a link so my friends can join the server: POST /channels/*/invites
    wipe the last 50 messages, it's all spam: POST /channels/*/messages/bulk-delete
    who deleted the memes channel?: GET /guilds/*/audit-logs
    put him in timeout for ten minutes: PATCH /guilds/*/members/*
    set up movie night for Friday at 8pm: POST /guilds/*/scheduled-events
    can we block swear words automatically?: POST /guilds/*/auto-moderation/rules
    tell everyone in announcements that the patch is live: POST /channels/*/messages
    chat is moving too fast, turn on slow mode: PATCH /channels/*
    kick everybody who hasn't been around for 30 days: POST /guilds/*/prune
    only staff should be able to see this channel: PUT /channels/*/permissions/*
    my bot needs a /roll slash command: POST /applications/*/commands, POST /applications/*/guilds/*/commands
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
    delete a comment: DELETE /comments/*
    update a task: PUT /tasks/*
    delete a task: DELETE /tasks/*
    list retention policies: GET /retention_policies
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
    what is in the bin?: GET /folders/trash/items
    go back to Tuesday's draft of the contract: POST /files/*/versions/current
    the customer has to sign this agreement: POST /sign_requests
    give me all these files as one download: POST /zip_downloads
    the agency should not see this folder any longer: DELETE /collaborations/*
    I deleted the budget spreadsheet by mistake, can I get it back?: POST /files/*
    let Maria edit everything in the Marketing folder: POST /collaborations
    where's the Q3 board deck?: GET /search
    the client needs to sign this contract: POST /sign_requests
    who can see this document?: GET /files/*/collaborations
    give me a link to this PDF that I can send to the vendor: PUT /files/*, GET /files/*
    someone messed up the proposal, go back to yesterday's version: POST /files/*/versions/current
    what's inside the Invoices folder?: GET /folders/*/items
    Raj is leaving, hand all his stuff over to his manager: PUT /users/*/folders/0
    what was I working on yesterday?: GET /recent_items
    summarize this 80-page report for me: POST /ai/ask
    move this file into Archive: PUT /files/*
    how much storage have I got left?: GET /users/me
    we're being sued, nothing about the merger may be destroyed: POST /legal_hold_policies, POST /legal_hold_policy_assignments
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
    restart a container: POST /containers/*/restart
    delete an image: DELETE /images/*
    list volumes: GET /volumes
    create a network: POST /networks/create
    list services: GET /services
    inspect a service: GET /services/*
    rename a container: POST /containers/*/rename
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
    which files were changed inside the container?: GET /containers/*/changes
    is there an official image for Redis?: GET /images/search
    give the container more memory: POST /containers/*/update
    block until the job has exited: POST /containers/*/wait
    which machines are in the cluster?: GET /nodes
    what's running on this machine right now?: GET /containers/json
    the api container crashed, what did it print before it died?: GET /containers/*/logs
    grab the latest postgres image: POST /images/create
    what's eating all my disk space?: GET /system/df
    how much memory is redis using?: GET /containers/*/stats
    it's hung and won't respond to stop, force it: POST /containers/*/kill
    run the migration script inside the web container: POST /containers/*/exec, POST /exec/*/start
    scale the workers up to five replicas: POST /services/*/update
    clear out the old images nothing uses any more: POST /images/prune
    I need to copy a config file out of the container: GET /containers/*/archive
    publish my image so the team can pull it: POST /images/*/push
    the app can't reach the database, put it on the backend network: POST /networks/*/connect
    what IP address did this container get?: GET /containers/*/json
    cap that container at 512 MB of RAM: POST /containers/*/update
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
    delete a comment: DELETE /api/2/issue/*/comment/*
    add a user to a group: POST /api/2/group/user
    list the components of a project: GET /api/2/project/*/components
    update a filter: PUT /api/2/filter/*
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
    I've started on PROJ-12, move it to In Progress: POST /api/2/issue/*/transitions
    checkout is broken on mobile, raise a ticket: POST /api/2/issue
    which bugs are still open and assigned to me?: GET /api/2/search, POST /api/2/search
    log three hours against this ticket: POST /api/2/issue/*/worklog
    keep me posted whenever this one changes: POST /api/2/issue/*/watchers
    OPS-7 is blocked by OPS-3: POST /api/2/issueLink
    here's a screenshot of the error, put it on the ticket: POST /api/2/issue/*/attachments
    this is urgent now, bump it to highest priority: PUT /api/2/issue/*
    what have people said on this ticket so far?: GET /api/2/issue/*/comment
    how much is left unresolved before we can ship 2.4?: GET /api/2/version/*/unresolvedIssueCount
    save this search so I can use it again: POST /api/2/filter
    what's WEB-204 about?: GET /api/2/issue/*
    version 3.1 went out today, mark it released: PUT /api/2/version/*
    Ben is locked out and needs a new password: PUT /api/2/user/password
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
    update a contact: POST /Contacts/*, POST /Contacts
    list accounts: GET /Accounts
    get a quote: GET /Quotes/*
    create an item: PUT /Items, POST /Items
    list credit notes: GET /CreditNotes
    update an invoice: POST /Invoices/*
    create a purchase order: PUT /PurchaseOrders, POST /PurchaseOrders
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
    what do we own and what do we owe?: GET /Reports/BalanceSheet
    send the bill to the customer again: POST /Invoices/*/Email
    which bills go out every month by themselves?: GET /RepeatingInvoices
    we want to start trading in yen: PUT /Currencies
    did we make any money last quarter?: GET /Reports/ProfitAndLoss
    bill Acme for ten hours of consulting: PUT /Invoices, POST /Invoices
    the client just paid INV-0042, record it: POST /Payments, PUT /Payments
    how much does this customer owe us and how late is it?: GET /Reports/AgedReceivablesByContact
    we've got a new supplier, add their details: PUT /Contacts, POST /Contacts
    I moved 2,000 from checking to savings: PUT /BankTransfers
    a prospect wants an estimate for the kitchen job: PUT /Quotes, POST /Quotes
    charge them the same retainer automatically every month: PUT /RepeatingInvoices, POST /RepeatingInvoices
    I need a printable copy of that invoice: GET /Invoices/*/pdf
    they returned the damaged goods, so we need to credit them: PUT /CreditNotes, POST /CreditNotes
    that invoice was raised in error, void it: POST /Invoices/*
    which bills are due this week?: GET /Invoices
    book the year-end depreciation adjustment: PUT /ManualJournals, POST /ManualJournals
    bought printer paper with the company debit card, put it in the books: PUT /BankTransactions, POST /BankTransactions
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
    list DNS zones: GET /dns_zones
    delete a form submission: DELETE /submissions/*
    create a build hook: POST /sites/*/build_hooks
    update a site: PATCH /sites/*
    list my sites: GET /sites, GET /*/sites
    create a DNS zone: POST /dns_zones
    delete an environment variable: DELETE /accounts/*/env/*
    list the forms of a site: GET /sites/*/forms
    remove a team member: DELETE /*/members/*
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
    take the website offline for a while: PUT /sites/*/disable
    run an A/B test between two branches: POST /sites/*/traffic_splits
    inject the analytics script into every page: POST /sites/*/snippets
    store the API token for the build: POST /accounts/*/env
    the last release broke the homepage, go back to the one before: PUT /sites/*/rollback, POST /sites/*/deploys/*/restore
    has anybody filled in the contact form?: GET /forms/*/submissions, GET /sites/*/submissions
    visitors are still seeing the old version of the page: POST /purge
    I updated the content in the CMS, rebuild the site: POST /sites/*/builds
    browsers say my site is not secure, we need HTTPS: POST /sites/*/ssl
    the build needs an API_KEY set: POST /accounts/*/env, PATCH /accounts/*/env/*
    point the blog subdomain at our other server: POST /dns_zones/*/dns_records
    did my latest deploy go through?: GET /sites/*/deploys, GET /sites/*/deploys/*, GET /deploys/*
    send half the traffic to the redesign branch: POST /sites/*/traffic_splits
    put this analytics script on every page: POST /sites/*/snippets
    freeze production on this deploy until after the launch: POST /deploys/*/lock
    how many build minutes have we used this month?: GET /*/builds/status
    take the site offline for now but don't delete it: PUT /sites/*/disable
    email me whenever a deploy fails: POST /hooks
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
    list registries: GET /registries
    delete a project: DELETE /projects/*
    create a label: POST /labels
    get the current user: GET /users/current
    list the repositories in a project: GET /projects/*/repositories
    delete a tag: DELETE /projects/*/repositories/*/artifacts/*/tags/*
    list replication policies: GET /replication/policies
    update a label: PUT /labels/*
    remove a project member: DELETE /projects/*/members/*
    add a registry: POST /registries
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
    can we reach the other registry?: POST /registries/ping
    keep only the ten newest images: POST /retentions
    nobody may overwrite release tags: POST /projects/*/immutabletagrules
    who works on this project?: GET /projects/*/members
    does this image have any known CVEs?: GET /projects/*/repositories/*/artifacts/*/additions/vulnerabilities
    the team hit their storage limit, give them another 50 GB: PUT /quotas/*
    we deleted loads of images but the disk is still full: POST /system/gc/schedule
    promote this image from staging to the production project: POST /projects/*/repositories/*/artifacts
    nobody should be able to overwrite release tags: POST /projects/*/immutabletagrules
    only keep the last ten builds of each image: POST /retentions
    Chen needs to be able to push to our project: POST /projects/*/members
    who deleted the nginx image yesterday?: GET /auditlog-exts, GET /audit-logs, GET /projects/*/auditlog-exts, GET /projects/*/logs
    the CI robot's token leaked, rotate it: PATCH /robots/*
    sync everything to the DR site right now: POST /replication/executions
    pulls are failing, is everything up?: GET /health
    which versions of the backend image do we have?: GET /projects/*/repositories/*/artifacts
    let anyone pull from this project without logging in: PUT /projects/*, PUT /projects/*/metadatas/*
    check the image I just pushed for security holes: POST /projects/*/repositories/*/artifacts/*/scan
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
    list API keys: GET /keys
    cancel tasks: POST /tasks/cancel
    get the ranking rules: GET /indexes/*/settings/ranking-rules
    reset the stop words: DELETE /indexes/*/settings/stop-words
    add documents to an index: POST /indexes/*/documents, PUT /indexes/*/documents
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
    people who type sneakers should also find trainers: PUT /indexes/*/settings/synonyms
    find me movies about time travel: POST /indexes/*/search, GET /indexes/*/search
    has my import finished yet?: GET /tasks/*, GET /tasks
    I want shoppers to be able to order results by price: PUT /indexes/*/settings/sortable-attributes
    take a backup before we upgrade: POST /dumps, POST /snapshots
    how many records are in the products index?: GET /indexes/*/stats
    it's too forgiving with misspellings on part numbers: PATCH /indexes/*/settings/typo-tolerance
    the frontend needs a token that can only search: POST /keys
    empty the index but keep its settings: DELETE /indexes/*/documents
    our cost field is showing up in results and it shouldn't: PUT /indexes/*/settings/displayed-attributes
    the rebuilt index is ready, put it in place of the live one with no downtime: POST /swap-indexes
    show me more like this one: GET /indexes/*/similar, POST /indexes/*/similar
    I get an error when I try to filter by brand: PUT /indexes/*/settings/filterable-attributes
    get rid of all the products that are discontinued: POST /indexes/*/documents/delete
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
