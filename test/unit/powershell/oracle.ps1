# Says what PowerShell makes of some lines and names. It parses the lines and never runs them.
using namespace System.Management.Automation.Language
$ErrorActionPreference = 'Stop'
[Console]::InputEncoding = [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)
$question = [Console]::In.ReadToEnd() | ConvertFrom-Json

function Get-Word($node) {
  if ($node -is [CommandParameterAst]) {
    if ($node.ParameterName -eq '-') { return $node.Extent.Text }
    if ($node.Argument) { return "parameter $($node.ParameterName):$(Get-Word $node.Argument)" }
    return "parameter $($node.ParameterName)"
  }
  # After `--`, the same token is a plain word, and reaches a program in the same way.
  $isSeparated = $node.Parent.CommandElements.Where({
    $_.ParameterName -eq '-' -and $_.Extent.StartOffset -lt $node.Extent.StartOffset
  })
  if ($isSeparated -and $node.Extent.Text -match '^\p{Pd}([a-z]+)$') { return "parameter $($Matches[1])" }
  if ($node -is [StringConstantExpressionAst]) { return $node.Value }
  if ($node -is [ConstantExpressionAst]) { return $node.Extent.Text }
  if ($node -is [ArrayLiteralAst]) { return "list $(@($node.Elements.ForEach({ Get-Word $_ })) -join ' and ')" }
  'computed'
}

$lines = foreach ($line in $question.lines) {
  $errors = $null
  $nodes = [Parser]::ParseInput($line, [ref]$null, [ref]$errors).FindAll({ $true }, $true)
  $found = foreach ($node in $nodes) {
    if ($node -is [CommandAst]) { "command $(@($node.CommandElements.ForEach({ Get-Word $_ })) -join ' then ')" }
    elseif ($node -is [FileRedirectionAst]) { "target $(Get-Word $node.Location)" }
    elseif ($node -is [InvokeMemberExpressionAst]) { "method $($node.Member.Extent.Text.ToLower())" }
    elseif ($node -is [VariableExpressionAst]) { "variable $($node.VariablePath.UserPath.ToLower())" }
  }
  @{ valid = $errors.Count -eq 0; found = @($found) }
}

$cmdlets = @{}
foreach ($name in $question.cmdlets) {
  $cmdlets[$name] = @((Get-Command $name).Parameters.Values.ForEach({
    @{ names = @($_.Name) + $_.Aliases; isSwitch = $_.SwitchParameter; positions = @($_.ParameterSets.Values.Position) }
  }))
}

$aliases = @{}
foreach ($alias in Get-Alias) { $aliases[$alias.Name] = $alias.Definition }
$variables = @([powershell]::Create().AddScript('(Get-Variable).Name').Invoke().ForEach({ "$_" }))
@{ lines = @($lines); cmdlets = $cmdlets; aliases = $aliases; variables = $variables } |
  ConvertTo-Json -Depth 6 -Compress
