// Stands for the SDK's chain of providers in the functions. Lambda gives a role's credentials in the environment.
export { fromEnv as defaultProvider } from '@aws-sdk/credential-provider-env';
