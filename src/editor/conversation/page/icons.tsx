import type { VNode } from "preact";

export function Icon({ name }: { name: string }): VNode {
  return <i class={`codicon codicon-${name}`} aria-hidden="true" />;
}

export function IconButton(props: { icon: string; label: string; disabled?: boolean; onClick: () => void }): VNode {
  const { icon, label, ...button } = props;
  return (
    <button class="quiet icon" aria-label={label} title={label} {...button}>
      <Icon name={icon} />
    </button>
  );
}
