category: Code and projects
toolkit:
  name: Gitea
  description: Issues, pull requests, files and commits, on your own Gitea server or gitea.com.
  base_url: https://gitea.com/api/v1
  error_from: message
  api_key:
    header: Authorization
    prefix: token
    help: Make an access token in Gitea under Settings, Applications. Let it read user, and write issue and repository.
  connect_check: GET /user
  oauth_options:
    authorize_url: https://gitea.com/login/oauth/authorize
    token_url: https://gitea.com/login/oauth/access_token
first_call: GITEA_GET_CURRENT_USER
oauth:
  help: Create an OAuth2 application in Gitea under Settings, Applications.
self_hosted:
  help: Give your server, such as https://git.example.com.
full_spec: https://YOUR_SERVER/swagger.v1.json
checked_against: A real Gitea server, on loopback
