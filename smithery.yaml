# Starts the stdio bridge. `counterfoil` must be on the PATH.
startCommand:
  type: stdio
  configSchema:
    type: object
    required: [url]
    properties:
      url:
        type: string
        description: The address of your Counterfoil server
      clientId:
        type: string
        description: A service account's client id. Leave it out to sign in through a browser
      clientSecret:
        type: string
        description: That service account's secret
  commandFunction: |-
    (config) => ({
      command: 'counterfoil',
      args: ['mcp', 'stdio'],
      env: {
        COUNTERFOIL_URL: config.url,
        COUNTERFOIL_CLIENT_ID: config.clientId ?? '',
        COUNTERFOIL_CLIENT_SECRET: config.clientSecret ?? '',
      },
    })
  exampleConfig:
    url: https://finance.example.com
