// The only importer of cdktf, so that a move to its fork is a rename.
export {
  App,
  Aspects,
  DefaultTokenResolver,
  dependable,
  Lazy,
  LocalBackend,
  S3Backend,
  StringConcat,
  TerraformOutput,
  TerraformProvider,
  TerraformResource,
  TerraformStack,
  Token,
  Tokenization,
  type ISynthesisSession,
  type ITerraformDependable,
  type ResolveOptions,
} from 'cdktf';
export { resolve as resolveTokens } from 'cdktf/lib/tokens/private/resolve';
export { TokenMap } from 'cdktf/lib/tokens/private/token-map';
